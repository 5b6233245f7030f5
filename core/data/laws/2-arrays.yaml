# Laws for calls that take arrays.
family: arrays

laws:
  - name: layout
    about: how an array lies in memory changes nothing
    spares_values: true
    library: numpy
    promised_by: parameter
    waiver: &layout contiguous|stride|memory|\bview|\bbuffer|\bbytes|[cf][- ]order|fortran|layout|\bflags
    each: is_array($x, "numpy") and size($x) > 1 and not holds_several()
    when: not option("order") in ("A", "K", "a", "k")
    over: {moved: ["np.asfortranarray($x)", "np.repeat($x, 2, axis=-1)[..., ::2]"]}
    prepare: expected = $call
    check: &same_for_moved |
      got = $call{$moved}
      assert_same(got, expected, $tolerance)
    unless: {it looks at the layout: 'isinstance(error, AssertionError) and written_with(r"\.flags\b")'}
    input: $call{$moved}
    claim: &layout_claim it fails when $parameter is not contiguous

  - name: layout
    spares_values: true
    library: torch
    promised_by: parameter
    waiver: *layout
    each: is_array($x, "torch") and $x.ndim > 1 and not $x.mT.is_contiguous() and $x.grad is None
    over: {moved: [$x.mT.contiguous().mT, "$x.transpose(0, 1).contiguous().transpose(0, 1)"]}
    prepare: expected = $call
    check: *same_for_moved
    input: $call{$moved}
    claim: *layout_claim

  - name: list-input
    about: where an array_like is asked for, a list gives what the array gives
    spares_values: true
    library: numpy
    promised_by: parameter
    all: is_array($x, "numpy") and $x.ndim and largest($x) and $x.dtype not in ("float32", "int32") and (declared(r"^\w+ [^.]{0,30}array[-_ ]?like") or $x.ndim == 1 and declared(r"^\w+  \(sequence")) and not holds_several()
    prepare: expected = $call
    check: |
      got = $call{$x.tolist()}
      assert_same(got, expected, $tolerance)
    unless: {its docstring reads a list in another way: 'declared(r"(when|if) (it is )?an? (array[-_ ]?like|list|sequence)\b|(when|if) \S+ is an? [\w -]{0,16}ndarray")'}
    input: $call{$x.tolist()}
    claim: a list for $parameter does not give what the equal array gives

  - name: integer-input
    about: an array of integers gives what equal floats give
    spares_values: true
    library: numpy
    promised_by: parameter
    waiver: dtype|data[- ]type|same type|integer|floating|\bu?int[0-9]*\b|\bcast|machine|precision
    each: is_float($x, "numpy") and not declared("float|^(im|img|image)\\d?s? ") and admitted(np.round($x).astype(int))
    prepare: |
      whole = np.round(3 * $x).astype(int)
      expected = $call{whole.astype(float)}
    given:
      _finite: is_finite(expected) and largest(expected) < 1e9
      _valid: admitted(whole)
      _numbers: largest(expected) > 0
    check: |
      got = $call{whole}
      assert_same(got, expected, $tolerance)
    doubt:
      it asks for an array, and may mean one of floats: >-
        not isinstance(error, AssertionError) and not declared("array[-_ ]?like")
      it may be meant to keep the dtype: written_with(r"\.dtype|\.astype|\.kind")
    nudge: 0
    input: $call{np.round(3 * $x).astype(int)}
    claim: integers for $parameter do not give what equal floats give

  - name: finite
    about: finite input gives a finite result, where the true one is finite
    spares_values: true
    root: precision
    library: numpy
    promised_by: &mathematics mathematics
    all: is_float($x, "numpy")
    when: not holds_arrays()
    over: &magnitudes {scaled: [$x, "(50 * $x)", "(-50 * $x)"]}
    prepare: expected = $call{$scaled.astype("float64")}
    given: &moderate
      _moderate: is_finite(expected) and 0 < largest(expected) < 1e6 and largest($scaled) < 1e4
      _valid: admitted($scaled)
    check: &finite |
      got = $call{$scaled.astype("float32")}
      assert all(cmath.isfinite(value) for value in leaves(got).values())
    raising: excuses
    nudge: 1e-6
    input: $call{$scaled.astype("float32")}
    claim: &overflows in single precision it gives inf or nan, where the true result is moderate

  - name: finite
    spares_values: true
    library: torch
    promised_by: *mathematics
    all: is_float($x, "torch")
    when: not holds_arrays()
    over: *magnitudes
    prepare: expected = $call{$scaled.double()}
    given: *moderate
    check: |
      got = $call{$scaled.float()}
      assert all(cmath.isfinite(value) for value in leaves(got).values())
    raising: excuses
    nudge: 1e-6
    input: $call{$scaled.float()}
    claim: *overflows

  # The result has a limit there, from every side on which it is defined.
  - name: finite
    spares_values: true
    promised_by: *mathematics
    waiver: \bnan\b|undefined|non-?zero|\bpositive
    each: is_float($x) and size($x) > 1
    over: {point: points_with_zeros()}
    check: |
      got = $there
      assert all(cmath.isfinite(value) for value in leaves(got).values())
    raising: excuses
    doubt: {an argument may be one that it is not meant for: loose()}
    nudge: 0
    input: $there
    claim: it gives inf or nan at a point where it has a finite limit

  - name: precision
    about: single and double precision both work, and agree as far as conditioning allows
    spares_values: true
    library: numpy
    promise: &accurate stabl[ey]|accura|cancellation|any real|overflow|underflow
    waiver: &of_precision stable (distribution|sort)|dtype|machine|epsilon|precision|\bulp|\bbits?\b|float(16|32|64)|\bbytes|toleran
    all: is_float($x, "numpy")
    when: not holds_arrays()
    over: &offsets {scaled: [$x, "(50 * $x)", "(1000 + $x)"]}
    prepare: expected = $call{$scaled.astype("float32").astype("float64")}
    given: *moderate
    check: |
      got = $call{$scaled.astype("float32")}
      assert_same(got, expected, 0.01)
    raising: excuses
    unless:
      the case is ill-conditioned: >-
        written_with("linalg") or gap($call{wobbled($scaled.astype("float64"))}, expected) > gap(got, expected) / 10
      _finite: not is_finite(got)
      _discrete: gap(got, expected) == math.inf or not any(type(x) is float for x in leaves(got).values())
      _stepwise: gap($call{1.001 * $scaled.astype("float64")}, expected) == 0 and not says("stabl")
    nudge: 1e-6
    input: $call{$scaled.astype("float32")}
    claim: &inaccurate in single precision it loses most of its digits, where the problem does not

  - name: precision
    spares_values: true
    library: torch
    promise: *accurate
    waiver: *of_precision
    all: is_float($x, "torch")
    when: not holds_arrays()
    over: *offsets
    prepare: expected = $call{$scaled.float().double()}
    given: *moderate
    check: |
      got = $call{$scaled.float()}
      assert_same(got, expected, 0.01)
    raising: excuses
    unless:
      the case is ill-conditioned: >-
        written_with("linalg") or gap($call{wobbled($scaled.double())}, expected) > gap(got, expected) / 10
      _finite: not is_finite(got)
      _discrete: gap(got, expected) == math.inf or not any(type(x) is float for x in leaves(got).values())
      _stepwise: gap($call{1.001 * $scaled.double()}, expected) == 0 and not says("stabl")
    nudge: 1e-6
    input: $call{$scaled.float()}
    claim: *inaccurate

  - name: double-works
    about: what works in single precision works in double
    spares_values: true
    root: dtype
    library: torch
    promised_by: parameter
    waiver: float32|FloatTensor|single[- ]precision
    all: is_float($x, "torch") and $x.grad is None
    when: not holds_arrays()
    prepare: expected = $call{$x.float()}
    given: {_valid: admitted($x.double())}
    check: got = $call{$x.double()}
    unless: {integers stand in the place of floats: works_with_no_integers()}
    impure: true
    chance: true
    input: $call{$x.double()}
    claim: it works in float32, and raises in float64

  - name: dtype-kept
    about: the result has the dtype of the input
    spares_values: true
    root: dtype
    library: torch
    promise: &same_dtype same ([a-z]+,? ){0,3}(and )?(d|data ?)?type|(preserv|keep|kept)[a-z]* ([a-z'`]+ ){0,3}dtype|dtype (is|are) (preserved|kept)|dtype of
    all: is_float($x, "torch")
    when: is_float(result) and not holds_arrays() and option("dtype") is None
    over: {dtype: [torch.float64, torch.float32]}
    prepare: expected = $dtype
    check: |
      got = $call{$x.to($dtype)}.dtype
      assert got == expected
    raising: excuses
    unless: {it converts on purpose: 'written_with(r"\.float\(\)|\.double\(\)|float32|float64") and not says("same|keep|kept|preserv")'}
    impure: true
    input: $call{$x.to($dtype)}
    claim: its result does not have the dtype of $parameter

  - name: dtype-kept
    spares_values: true
    library: numpy
    promise: *same_dtype
    optional: true
    all: is_float($x, "numpy")
    when: is_float(result) and not holds_arrays() and option("dtype|output|out") is None
    prepare: expected = np.dtype("float32")
    check: |
      got = $call{$x.astype("float32")}.dtype
      assert got == expected
    raising: excuses
    impure: true
    input: $call{$x.astype("float32")}
    claim: its result does not have the dtype of $parameter

  # The meta device refuses to mix with the CPU just as a GPU does.
  - name: device-kept
    about: it works on the device of its input
    spares_values: true
    library: torch
    promise: same ([a-z]+,? ){0,3}(and )?device|device (is|are) (preserved|kept)|any device|device of
    all: is_array($x, "torch")
    when: is_array(result) and not holds_arrays() and option("device") is None
    prepare: expected = "meta"
    check: |
      got = $call{$x.to("meta")}.device.type
      assert got == expected
    unless:
      it needs the values, which the meta device does not have: >-
        not isinstance(error, AssertionError) and not re.search("(?i)expected (all tensors|device)", str(error))
    impure: true
    input: $call{$x.to("meta")}
    claim: it makes a tensor on the CPU, whatever the device of $parameter

  - name: batch-row
    about: a row of a batch gives what that row gives alone
    tested: true
    root: batch
    waiver: &mixes
      - (over|across|along|between|among) (the |a |all |its |every )*(whole |entire |mini-?)?(batch|samples|rows|points|dataset|examples|items|first (axis|dim))
      - batch[ -]?(norm|stat|mean|wise|var|std)|mini-?batch stat|whole batch|entire batch|of the batch\b.{0,20}(mean|stat)
      - mix ?up|shuffl|contrastive|cumul|pairwise|neighbo|\bsort|global (mean|stat|max|min|norm)|suppress|\bnms|graph|adjacen|longest
    all: batched()
    when: is_array(result) and option("dim|axis", -1) not in (0, None) and type(option("dim|axis", -1)) is int
    let: {promise: batch_promise()}
    prepare: expected = $call[-1:]
    given: {_rows: len($call) == len($x)}
    check: |
      got = $call{$x[-1:]}
      assert_same(got, expected, $tolerance)
    unless:
      _rows: tuple($call{$x[np.arange(len($x) + 1) % len($x)]}.shape) != (len($x) + 1, *expected.shape[1:])
      _finite: not is_finite(expected)
      _axis: option("dim|axis", 1) == -len($x.shape)
    doubt:
      a batch of one may be meant to lose its axis: 'says("squeez") and gap(got, expected) == math.inf'
    input: $call[-1:] against $call{$x[-1:]}
    claim: a row of a batch differs from the same row alone

  - name: batch-of-one
    about: one item gives what a batch of that one item gives
    root: batch
    waiver: *mixes
    all: is_float($x) and has_shapes()
    when: is_array(result) and option("dim|axis", -1) == -1
    let: {promise: unbatched()}
    prepare: expected = $call{$x[None]}[0]
    given: {_shape: expected.shape == result.shape}
    check: |
      got = $call
      assert_same(got, expected, $tolerance)
    doubt: {an array among its options may have an item for each of a batch: made_with_arrays()}
    input: $call against $call{$x[None]}[0]
    claim: one item differs from a batch of that one item

  - name: empty-batch
    about: an empty batch gives an empty result, where the docs allow one
    spares_values: true
    promise: (may|can) be (empty|zero|0)|possibly empty|including (none|zero|empty)|empty (batch|input)(es|s)? (is|are|gives?|yields?)
    optional: true
    all: batched()
    when: is_array(result) and len(result) > 1
    prepare: expected = (0, *$call.shape[1:])
    given: {_rows: len($call) == len($x)}
    check: |
      got = tuple($call{$x[:0]}.shape)
      assert got == expected
    shows: shape
    input: $call{$x[:0]}
    claim: an empty batch does not give an empty result

  - name: sample-order
    about: a statistic does not depend on the order of the samples
    for: ([a-z]+_)?(mean|median|variance|var|std|stdev|iqr|mad|quantile|percentile|skew|skewness|kurtosis|gini|correlation|covariance|rmse|mse|mae|accuracy|logsumexp)(_score|_error)?
    promised_by: *mathematics
    waiver: sorted|order|moving|running|rolling|exponential|\bew|window|cumul|series|time|\blag|auto|weights? (for|of) (the )?(last|recent)|circular|consecutive
    all: (type($x) is list or is_array($x, "numpy") and $x.ndim == 1) and len($x) > 2 and not declared("^(q|p|axis|quantiles?|percentiles?|limits|rng) ")
    when: isinstance(result, (int, float))
    prepare: expected = $call
    check: |
      got = $call{$x[::-1]}
      assert_same(got, expected, $tolerance)
    raising: excuses
    input: $call against $call{$x[::-1]}
    claim: its result depends on the order of the samples
