# Laws for instances of the target's classes.
family: objects

laws:
  - name: equal-hash
    about: equal objects hash alike
    tested: true
    on: object
    promised_by: the protocol of __hash__
    when: defines($self, "__eq__", "__hash__") and hash($self) is not None
    over: {other: equal_twins()}
    prepare: |
      twin = $other
      expected = hash($self)
    check: |
      got = hash(twin)
      assert twin != $self or got == expected
    blames: '"__hash__"'
    any_input: true
    chance: true
    shows: hash
    input: $self == $other
    claim: two objects that are equal have different hashes

  - name: comparisons
    about: ==, != and the orderings agree with each other
    on: object
    promised_by: the protocol of comparisons
    when: defines($self, "__lt__", "__le__", "__gt__", "__ge__", "__ne__") and defines($self, "__eq__")
    over:
      other: twins()
      rule: [($self == twin) != ($self != twin), not ($self < twin and twin < $self),
             ($self <= twin) == (twin >= $self), ($self < twin) == (twin > $self)]
    prepare: twin = $other
    given: {_plain: type($self == twin) is bool and type($self != twin) is bool}
    check: |
      got = $rule
      assert got
    raising: excuses
    input: twin = $other; $rule
    claim: its comparisons contradict each other

  - name: length
    about: len, iteration and indexing agree
    on: object
    promised_by: the protocol of __len__
    when: &sized defines($self, "__len__", "__iter__") and hasattr($self, "__iter__") and len($self) < 500 and not hasattr($self, "__next__")
    prepare: expected = len($self)
    check: &counted |
      got = sum(1 for _ in itertools.islice($self, 1000))
      assert got == expected
    raising: excuses
    unless: &endless {it never ends: got == 1000, _table: 'hasattr($self, "columns")'}
    doubt: &loose {an argument may be one that it is not meant for: loose(True)}
    blames: '"__len__"'
    chance: true
    shows: items
    input: len($self), list($self)
    claim: &miscounts len() is not the number of items that iterating gives

  - name: length
    on: use
    promised_by: the protocol of __len__
    when: *sized
    prepare: |
      $call
      expected = len($self)
    check: *counted
    raising: excuses
    unless: *endless
    doubt: *loose
    blames: '"__len__"'
    impure: true
    chance: true
    shows: items
    input: $call; len($self), list($self)
    claim: *miscounts

  - name: length
    on: object
    promised_by: the protocol of __len__
    when: &indexed defines($self, "__len__") and defines($self, "__getitem__") and 0 < len($self) < 500 and not hasattr($self, "keys")
    prepare: &first_item $self[0]
    check: &each_item |
      got = [$self[i] for i in range(len($self))]
      assert_same(got, list($self) if hasattr($self, "__iter__") else got)
    raising: breaks
    unless: &keyed
      _error: not isinstance(error, (IndexError, AssertionError)) or has_callbacks()
      _keys: isinstance(error, AssertionError) and gap(got, [$self[i] for i in range(len($self))]) > 0
      _lengths: unequal_lengths()
    doubt: *loose
    blames: '"__getitem__"'
    input: '[$self[i] for i in range(len($self))]'
    claim: &misindexes indexing does not give the items that len() and iterating give

  - name: length
    on: use
    promised_by: the protocol of __len__
    when: *indexed
    prepare: |
      $call
      $self[0]
    check: *each_item
    raising: breaks
    unless: *keyed
    doubt: *loose
    blames: '"__getitem__"'
    impure: true
    input: $call; [$self[i] for i in range(len($self))]
    claim: *misindexes

  - name: copy
    about: a copy behaves as its source does, and shares nothing with it
    tested: true
    spares_values: true
    root: copy
    on: use
    promised_by: the protocol of copy.deepcopy
    when: >-
      defines($self, "__deepcopy__", "__getstate__", "__setstate__", "__reduce__", "__reduce_ex__", "__getattr__")
      and not named("__(repr|str|hash|get|reduce|deepcopy|copy).*")
    check: |
      twin = copy.deepcopy($self)
      expected = $call
      got = $on{twin}
      assert_same(got, expected, $tolerance)
    raising: breaks
    unless: &copies
      it refuses to be copied: refuses(error)
      its arguments cannot be copied: not copyable() or has_callbacks()
      it depends on chance: draws()
    impure: true
    any_input: true
    input: $on{copy.deepcopy($self)}
    claim: a deep copy does not behave as its source does

  - name: copy
    tested: true
    spares_values: true
    on: use
    promised_by: signature
    when: defines($self, "copy", "clone") and not named("copy|clone") and not member_says(copier(), "shallow|share|view")
    let: {copier: copier()}
    over: {view: views()}
    prepare: |
      twin = $self.$copier()
      expected = copy.deepcopy(twin$view)
    given: {_apart: twin is not $self and type(twin) is type($self)}
    check: |
      $call
      got = twin$view
      assert_same(got, expected)
    raising: excuses
    unless: {_steady: 'gap(twin$view, got) > 0'}
    blames: copier()
    impure: true
    any_input: true
    shows: twin$view
    input: twin = $self.$copier(); $call
    claim: a copy changes when its source is changed

  - name: export-import
    about: an object that is made from what another exports is like that one
    tested: true
    spares_values: true
    on: object
    promised_by: signature
    over: {pair: exports()}
    prepare: expected = $self.$export()
    given: {_finite: is_finite(expected)}
    check: |
      twin = type($self).$rebuild(copy.deepcopy(expected))
      got = twin.$export()
      assert_same(got, expected, $tolerance)
    raising: excuses
    unless:
      it comes back in another form: type(got) is not type(expected)
      both are forms of the same thing: gap(vars(twin), vars($self)) < 1e-6
    doubt: *loose
    blames: '"$rebuild"'
    input: type($self).$rebuild($self.$export()).$export()
    claim: $rebuild does not give back the object that $export describes

  - name: pickle
    about: an object comes back from a pickle as it was
    tested: true
    spares_values: true
    root: copy
    on: use
    promised_by: the protocol of pickle
    when: >-
      defines($self, "__getstate__", "__setstate__", "__reduce__", "__reduce_ex__", "__getnewargs__")
      and not named("__(repr|str|hash|get|set|reduce|deepcopy|copy).*")
    prepare: first = pickle.dumps($self)
    check: |
      twin = pickle.loads(first)
      expected = $call
      got = $on{twin}
      assert_same(got, expected, $tolerance)
    raising: breaks
    unless: *copies
    impure: true
    any_input: true
    input: $on{pickle.loads(pickle.dumps($self))}
    claim: after a pickle it does not behave as it did

  - name: state-dict
    about: an object that loads a state_dict behaves as its source does, and shares nothing with it
    tested: true
    spares_values: true
    on: use
    promised_by: the protocol of state_dict
    when: &restorable >-
      can_call($self, "load_state_dict", 1) and not is_module($self) and is_new()
      and not named(".*state.*|__[^c].*|reset|clear")
    prepare: |
      $call
      twin = $new
    given: {_apart: not shares_parts()}
    check: |
      twin.load_state_dict(copy.deepcopy($self.state_dict()))
      expected = [$call, $self$view]
      got = [$on{twin}, twin$view]
      assert_same(got, expected, $tolerance)
    over: {view: 'views() or [".state_dict()"]'}
    raising: excuses
    unless: {it depends on chance: draws()}
    blames: '"state_dict"'
    impure: true
    any_input: true
    input: $call; twin = $new; twin.load_state_dict($self.state_dict()); $on{twin}
    claim: an object that has loaded its state_dict behaves differently

  - name: state-dict
    tested: true
    spares_values: true
    on: use
    promised_by: the protocol of state_dict
    when: *restorable
    prepare: |
      $call
      twin = $new
      twin.load_state_dict($self.state_dict())
      expected = copy.deepcopy($self.state_dict())
    check: |
      $on{twin}
      got = $self.state_dict()
      assert_same(got, expected)
    raising: excuses
    unless: {_shared: changed_through_arguments()}
    blames: '"load_state_dict"'
    impure: true
    any_input: true
    nudge: 0
    input: $call; twin = $new; twin.load_state_dict($self.state_dict()); $on{twin}
    claim: using an object that has loaded a state_dict changes the one that it came from

  - name: reset
    about: an object that is reset behaves as a new one does
    tested: true
    on: use
    promised_by: signature
    when: >-
      can_call($self, "reset") and is_new() and not shares_parts()
      and named(r"(update|add|push|append|extend|step|observe|feed|partial_fit|record|forward|process|filter|tick|insert)\w*|__call__")
    over: {view: 'views() or [".__class__"]'}
    prepare: |
      twin = $new
      expected = [$on{twin}, twin$view]
      $call
      $on{$self}
      $self.reset()
    check: |
      got = [$call, $self$view]
      assert_same(got, expected, $tolerance)
    raising: excuses
    unless: {it depends on chance: draws()}
    doubt: {its docstring makes an exception: 'member_says("reset", r"\b(keep|kept|except|but|only|not|preserv|retain)")'}
    blames: '"reset"'
    impure: true
    any_input: true
    shows: '[result, $self$view]'
    input: $call; $call; $self.reset(); $call
    claim: after reset() it does not behave as a new object does

  - name: updates
    about: several updates give what one update of them all gives
    tested: true
    on: use
    promised_by: signature
    waiver: exponential|moving|momentum|decay|window|\bema\b|ewm|smooth|forget|gradient|learning|last|latest|approximat|sketch|reservoir|per[- ]batch|each batch|of (the )?batches
    when: named(r"update(_state|_batch|_many)?|add_(batch|many|all|values|samples)|extend|partial_fit|accumulate|feed") and is_new() and not shares_parts()
    all: (is_array($x) and len($x.shape) or type($x) is list) and len($x) > 2
    over: {split: splits(), view: views()}
    prepare: |
      twin = $new
      $call
      expected = $self$view
    given: {_finite: is_finite(expected) and expected is not None}
    check: |
      $pieces
      got = twin$view
      assert_same(got, expected, $tolerance)
    raising: excuses
    unless:
      each update is one item: gap(got, expected) == math.inf and is_finite(got)
      it depends on chance: draws()
    doubt:
      each update may be meant to count as one: >-
        not derives_from($self, "Metric") and not member_says("", "so far|seen|accumulat|stream|online|running|all (the )?(values|samples|data)|increment|pieces|chunks|batches")
      its arguments may be single samples: one_sample_a_call()
    blames: leaf()
    impure: true
    shows: twin$view
    input: $call; twin = $new; $pieces
    claim: several updates do not give what one update of them all gives
