# Laws for any callable. The format is described in docs/laws.md.
family: callables

helpers:
  leaves: |
    def leaves(value, path="", depth=0):
        """Map the path of each number, string and so on within a value to it."""
        if hasattr(value, "shape") and not isinstance(value, type):
            if hasattr(value, "numpy") and not hasattr(value, "tolist"):
                value = value.numpy()
            value = value.tolist() if hasattr(value, "tolist") else value
        if hasattr(value, "__next__"):
            value = list(itertools.islice(value, 100))
        if isinstance(value, (list, tuple, dict)) and value and depth < 8:
            found = {}
            for key in value if isinstance(value, dict) else range(len(value)):
                found.update(leaves(value[key], f"{path}[{key!r}]", depth + 1))
            return found
        value = [] if isinstance(value, tuple) and not value else value
        is_record = type(value).__eq__ is object.__eq__ and not callable(value)
        if is_record and hasattr(value, "__dict__"):
            return leaves(vars(value), path, depth + 3) if depth < 6 else {}
        changeable = isinstance(value, (list, dict, set, bytearray))
        return {path: copy.copy(value) if changeable else value}
  assert_same: |
    def assert_same(got, expected, tolerance=0):
        """Numbers may differ by `tolerance` times the largest of them, or one."""
        if hasattr(got, "__next__") and isinstance(expected, (list, tuple)):
            got = list(itertools.islice(got, len(expected) + 1))
        got, expected = leaves(got), leaves(expected)
        assert got.keys() == expected.keys(), "the shapes differ"
        sizes = [abs(x) for x in expected.values() if isinstance(x, float)]
        room = tolerance * max([1, *filter(math.isfinite, sizes)])
        for place, wanted in expected.items():
            value = got[place]
            both = value, wanted
            same = value == wanted or not any(map(operator.eq, both, both))
            if all(isinstance(x, (int, float, complex)) for x in both):
                same = same or abs(value - wanted) <= room
            assert same, f"{place} is {value}, not {wanted}"

laws:
  - name: no-crash
    about: Python survives the call
    built_in: process

  - name: docstring-example
    about: the examples of the docstring hold
    built_in: docstring

  - name: exact-value
    about: a known operation gives the referee's exact value
    root: precision
    built_in: oracle

  - name: no-internal-error
    about: a valid call does not end in a slip of the code's own
    spares_values: true
    on: error
    errors: [NameError, UnboundLocalError, AttributeError, TypeError, IndexError, KeyError,
             ZeroDivisionError, AssertionError]
    promised_by: signature
    let: {slip: slip()}
    check: |
      try:
          $call
      except Exception as error:
          if type(error) is $kind:
              raise
    raising: breaks
    claim: a valid call ends in $kind

  - name: arguments-unchanged
    about: a call leaves its arguments as they were, unless its name or docs say otherwise
    promise:
      - (leav|left|remain|stay|keep|kept|is|are)[a-z]* [^.]{0,60}(unchanged|untouched|unmodified|intact|as (it|they) (is|are|was|were))
      - (not|never|without|n't)( be| get)? (modif|mutat|chang|alter|touch)[a-z]*( (the|its|any|their) [`a-z]+| `|\.| in[- ]place|$)
      - returns? a (new|copy|[a-z]+ copy)
      - out[- ]of[- ]place|no side[- ]effects|pure function
    optional: true
    tested: true
    any_input: true
    each: &changeable >-
      (is_array($x) or type($x) in (list, dict, set, bytearray))
      and not declared(r"^(out\w*|dest\w*|dst|buf\w*|memo|cache|seen|visited) |in[- ]?place|overwrit")
    when: &copying not option("in_?place|overwrite\w*") and option("copy", True) and option("out|output") is None
    prepare: &keep expected = copy.deepcopy($x)
    check: &unchanged |
      $call
      got = $x
      assert_same(got, expected)
    impure: true
    chance: true
    shows: $parameter
    claim: it changes its argument $parameter

  # A docstring that tells only of a result promises that there is no other effect.
  - name: arguments-unchanged
    promise: &computes
      - ^(return|comput|calculat|conver|get|find|estimat|evaluat|count|measur|check|test|whether|the |an? )
      - \breturns?(:| -)
    waiver:
      - '[a-z0-9]_$|__(set|del|i[a-z]{2,8})__|__setitem__'
      - in[- ]?place|modif|mutat|overwrit|destroy|destructive|consum|side[- ]effect
      - (^|[. ])(set|update|add|append|insert|pop|push|remove|delete|fill|put|populate|extend|register|load|heap[a-z]*|shuffle|swap|init|step|write|store)s?\b
    each: *changeable
    when: >-
      result is not None and not option("in_?place|overwrite\w*") and option("copy", True)
      and option("out|output") is None
    prepare: *keep
    check: *unchanged
    unless: {its docstring says otherwise: 'declared(r"updat|fill|modif|stor|written|append|remov|chang|accumul")'}
    impure: true
    chance: true
    any_input: true
    shows: $parameter
    claim: it changes its argument $parameter

  - name: repeatable
    about: the same call gives the same result
    spares_values: true
    on: function
    waiver: random|unique|next|time|now|counter|\bid\b|uid|sampl|temp|regist|\bnew\b|creat|empty|uninit|global|previous|\bset\b|stat(e|us)
    let: {default: mutable_default()}
    prepare: expected = copy.deepcopy(leaves($call))
    check: |
      got = leaves($call)
      assert_same(got, expected, $tolerance)
    when: >-
      (is_array(result) or type(result) in (int, float, str, list, tuple, dict, set))
      and not has_callbacks()
    unless:
      it depends on chance: draws()
      it changes its arguments: changes_arguments()
      _objects: any(type(leaf).__module__ != "builtins" or callable(leaf) or type(leaf) is object for leaf in got.values())
    impure: true
    chance: true
    any_input: true
    input: $call; $call
    claim: a second call gives another result

  - name: return-annotation
    about: the result is of the type that the annotation says
    when: not has_callbacks()
    let: {reading: annotated_result()}
    check: |
      got = $call$path
      assert $fits
    raising: excuses
    doubt: &loose {an argument may be one that it is not meant for: loose()}
    impure: true
    chance: true
    claim: it gives a $type, where its annotation says $annotation

  - name: documented-shape
    about: the result has the shape that the docstring says
    let: {reading: documented_shape()}
    prepare: expected = $shape
    check: |
      got = tuple($call.shape)
      assert got == expected
    raising: excuses
    unless: {a shape of one may mean a scalar: 'got == () and expected == (1,)'}
    impure: true
    shows: shape
    claim: its result does not have the documented shape

  - name: documented-range
    about: the result is within the range that the docstring says
    tested: true
    let: {reading: documented_range()}
    check: |
      got = $call
      assert all($within for value in leaves(got).values())
    raising: excuses
    unless: {its result is not finite: not is_finite(got)}
    doubt: &unwritten
      an argument may be one that it is not meant for: loose()
      it holds for rising numbers between 0 and 1, which may be all that it is meant for: holds_when("tamed")
    impure: true
    chance: true
    claim: its result is not $expected

  - name: documented-order
    about: the result is in the order that the docstring says
    tested: true
    let: {reading: documented_order()}
    check: |
      got = list($call)
      assert got == sorted(got$reverse)
    raising: excuses
    unless: {its input may have to be sorted: 'says(r"sorted (input|list|arr|seq|iter)|(be|are|is|already) sorted")'}
    impure: true
    claim: its result is not $expected

  - name: documented-total
    about: a result that is said to sum to one, or to have unit length, does
    tested: true
    let: {reading: documented_total()}
    check: |
      got = sum($term for value in leaves($call).values())
      assert abs(got - 1) < 1e-3
    raising: excuses
    unless: {its result is zero or not finite: not is_finite(got) or got == 0}
    doubt: *unwritten
    impure: true
    claim: 'its result does not keep to "$expected"'

  - name: documented-length
    about: the result is as long as the argument that the docstring names
    root: documented-shape
    let: {reading: documented_length()}
    prepare: expected = len($like)
    check: |
      got = len($call)
      assert got == expected
    raising: excuses
    doubt: *loose
    impure: true
    shows: length
    claim: its result is not as long as $like

  - name: documented-symmetry
    about: a matrix that is said to be symmetric is
    tested: true
    let: {reading: documented_symmetry()}
    prepare: expected = $call
    given: {_finite: is_finite(expected)}
    check: |
      got = expected.T
      assert_same(got, expected, $tolerance)
    doubt: *loose
    claim: its result is not symmetric

  - name: documented-raises
    about: it raises what the docstring says, when the docstring says
    spares_values: true
    on: [function, method, object]
    over: {refusal: documented_refusals()}
    check: |
      try:
          got = $refused
      except $kind:
          pass
      else:
          raise AssertionError("no $kind")
    when: not hasattr(result, "__next__")
    raising: breaks
    impure: true
    any_input: true
    input: $refused
    claim: it does not raise $kind when $case
