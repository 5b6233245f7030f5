# Laws for two callables whose names make them counterparts.
family: pairs

laws:
  # These lose nothing, so the way back ends where it began.
  - name: round-trip
    about: a function and its inverse give back their input
    promised_by: signature
    partners:
      - (.*)encode(.*) -> \1decode\2
      - (.*)encrypt(.*) -> \1decrypt\2
      - (.*)dumps(.*) -> \1loads\2
      - (.*)serialize(.*) -> \1deserialize\2
      - (.*)compress(.*) -> \1decompress\2
      - (.*_|)(pack|escape|quote|flatten|shuffle|patchify|fold|whiten|standardize|scale|interleave)(_.*|) -> \1un\2\3
      - (.*_|)(normalize|interleave|standardize)(_.*|) -> \1de\2\3
      - (.*_|)normalize(_.*|) -> \1unnormalize\2
      - (.*_|q|)log(_.*|m|) -> \1exp\2
      - (.+) -> inverse_\1
      - (.+) -> \1_inverse
      - (.+) -> \1_inv
      - (.+) -> inv_\1
      - (.*)(fft|dct|dst|dft|stft|fftshift)([2n]?) -> \1i\2\3
    waiver: &lossy lossy|approximat|quantiz|truncat|\bround(s|ed|ing)?\b|\bclip|\bclamp|discard|irreversible|not (an? |the )?(exact|inver)|gr[ae]y|\bmu[- ]?law|latent
    when: not is_module(owner()) and not has_callbacks()
    let: {way: way_back()}
    over: {edge: along_an_axis()}
    prepare: |
      $edge
      expected = copy.deepcopy($start)
      there = $call
    given: {_finite: is_finite(there), _zero: 'largest(expected) > 0 or not named(".*log.*")'}
    check: |
      got = $back
      assert_same(got, expected, 10 * $tolerance)
    unless:
      it comes back in another form: isinstance(error, AssertionError) and not alike(got, expected)
      the way back is ill-conditioned: isinstance(error, AssertionError) and sensitive_to("there")
    doubt:
      an argument may be one that it is not meant for: loose() and not named(".*log.*")
      it holds for rising numbers between 0 and 1, which may be all that it is meant for: >-
        holds_when("tamed") and not named(".*log.*")
    impure: true
    input: $edge; $round
    claim: $partner does not undo it

  # One thing may have several forms, as a rotation has; but each form must then lead to itself.
  - name: round-trip
    promised_by: signature
    partners:
      - (.+)_to_(.+) -> \2_to_\1
      - ([a-z]+)2([a-z]+) -> \22\1
      - (.+)_from_(.+) -> \2_from_\1
      - (.*_|)to_(.+) -> \1from_\2
    waiver: *lossy
    when: not has_callbacks()
    let: {way: way_back(), doubled: in_double()}
    prepare: |
      $doubled
      there = $call
      expected = copy.deepcopy(there)
    given: {_finite: is_finite(there)}
    check: |
      first = $back
      got = $again
      assert_same(got, expected, 10 * $tolerance)
    raising: excuses
    unless:
      it comes back in another form: not alike(got, expected)
      the way back is ill-conditioned: sensitive_to("there")
      both are forms of the same thing: 'gap((lambda there: $back)(got), first) < min(10 * $tolerance, gap(got, expected) / 10)'
      _returned: gap(first, $start) < 10 * $tolerance
    doubt:
      an argument may be one that it is not meant for: loose() or has_made_up_option()
      it holds for rising numbers between 0 and 1, which may be all that it is meant for: holds_when("tamed")
      the difference is small, and the conversion may be approximate: gap(got, expected) < 1e-4
    impure: true
    input: there = $call; first = $back; $again against there
    claim: $partner does not undo it

  - name: in-place
    about: the in-place form gives what the other form gives
    tested: true
    promised_by: signature
    partners: ['(.+) -> \1_', '(.+) -> \1_inplace', '(.+) -> \1_in_place']
    let: {way: in_place_call()}
    prepare: |
      twin = copy.deepcopy($start)
      expected = $call
    given: {_shape: 'is_array(expected) and expected.shape == twin.shape and expected.dtype == twin.dtype or type(expected) is list'}
    check: |
      $changing
      got = twin
      assert_same(got, expected, $tolerance)
    raising: excuses
    claim: $partner does not leave in place what it returns

  - name: functional-form
    about: a function and the class of the same name give the same
    tested: true
    on: function
    promised_by: signature
    partners: ['(.+) -> class \1']
    let: {way: class_call()}
    when: is_array(result) or isinstance(result, float)
    prepare: expected = $call
    check: |
      got = $applied
      assert_same(got, expected, $tolerance)
    raising: excuses
    unless: {_form: 'gap(got, expected) == math.inf and is_finite(got)'}
    input: $applied against $call
    claim: the class $partner gives another result

  - name: apply-remove
    about: to apply something and remove it again leaves a working module
    spares_values: true
    on: function
    library: torch
    promised_by: signature
    partners: ['(.+) -> remove_\1', '(add|apply|register|attach)_(.+) -> remove_\2']
    let: {way: removal()}
    when: is_module(first_argument())
    prepare: |
      expected = sorted($start.state_dict())
      copy.deepcopy($start).load_state_dict($start.state_dict())
      $call
      $remove
    check: |
      got = sorted($start.state_dict())
      assert got == expected
      $start.load_state_dict($start.state_dict())
      copy.deepcopy($start)
    raising: breaks
    impure: true
    any_input: true
    blames: '"$partner"'
    input: $call; $remove; $start.load_state_dict($start.state_dict())
    claim: it does not leave the module as it was
