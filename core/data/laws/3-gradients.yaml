# Laws for code that is differentiated or compiled.
family: gradients

helpers:
  weighted_total: |
    def weighted_total(array):
        """One number that every element moves, each in its own way."""
        flat = array.reshape(-1)
        terms = ((2 + math.cos(i)) * flat[i] for i in range(min(len(flat), 12)))
        return sum(terms) + flat[12:].sum()
  slope_of: |
    def slope_of(function, x, step, ahead=1, behind=1):
        """The finite differences of a function, by each element of an array."""
        steps = step * np.eye(math.prod(x.shape)).reshape(-1, *x.shape)
        steps = x.new_tensor(steps) if hasattr(x, "new_tensor") else steps
        rises = [function(x + ahead * h) - function(x - behind * h) for h in steps]
        return [float(rise) / ((ahead + behind) * step) for rise in rises]

laws:
  - name: gradient
    about: the gradient is the slope of the function, and finite where that is smooth
    spares_values: true
    library: torch
    promised_by: the protocol of torch.autograd
    waiver: &on_purpose
      - straight[- ]through|\bste\b|surrogate|revers|detach|stop[- ]?grad|no[- ]grad|quantiz|not differentiable|non-?differentiable
      - (scal|clip|clamp|block|zero|mask|flip|negat|multipl)[a-z]* (the |its |their )?grad|grad[a-z]* (is |are )?(scal|clip|clamp|block|pass|flow|zero|negat|multipl)|backward pass[^.]*(identity|instead)
    each: is_float($x, "torch") and size($x) <= 24 and not declared("^(target|label|weight|mask|running_)")
    when: is_float(result, "torch") and size(result) > 0
    let: {doubled: in_double()}
    prepare: |
      $doubled
      $x = $x.detach().requires_grad_()
      total = lambda $x: weighted_total($call)
      expected = slope_of(total, $x.detach(), 1e-6)
    given:
      its result has no gradient: total($x).requires_grad
      _finite: is_finite(expected) and largest(expected) < 1e5
    check: |
      got = torch.autograd.grad(total($x), $x)[0].flatten().tolist()
      assert_same(got, expected, 1e-4)
    unless: &rough
      _unused: isinstance(error, RuntimeError) and "modified by an inplace" not in str(error)
      it is not smooth there: >-
        max(gap(slope_of(total, $x.detach(), 1e-5, *side), expected) for side in ((1, 0), (0, 1), (9, 9)))
        > (min(gap(got, expected), 0.01) / 5 if isinstance(error, AssertionError) else 0.002)
    raising: breaks
    doubt:
      it cuts the gradient on purpose, and its docstring does not say so: >-
        written_with(r"\.detach\(|no_grad|\.data\b") and not says("differentiable")
      it may pass a gradient through a step on purpose: largest(expected) == 0 and is_finite(got)
      an argument may be one that it is not meant for: not is_finite(got) and (another_is_zero() or largest($x) and not largest(expected))
      it is wrong at this very point alone: isinstance(error, AssertionError) and is_finite(got) and holds_when("shifted")
    nudge: 1e-6
    shows: gradient by $parameter
    claim: its gradient by $parameter is not the slope of its result

  - name: gradient
    spares_values: true
    library: torch
    promise: (finite|well[- ]defined|safe|stable) (grad|deriv)|(grad|deriv)[a-z]* (is|are|stays?|remains?) (always )?finite|(no|avoids?|without) nan (grad|deriv)
    optional: true
    each: is_float($x, "torch") and not declared("^(target|label|weight|mask)")
    when: is_float(result, "torch") and is_finite(result)
    prepare: $x = $x.detach().requires_grad_()
    check: |
      got = torch.autograd.grad($call.sum(), $x)[0]
      assert got.isfinite().all()
    raising: excuses
    doubt: {an argument may be one that it is not meant for: loose()}
    nudge: 0
    shows: gradient by $parameter
    claim: its gradient by $parameter is not finite

  - name: forward-mode
    about: forward-mode differentiation agrees with backward
    spares_values: true
    root: gradient
    library: torch
    promised_by: the protocol of torch.autograd
    waiver: *on_purpose
    each: is_float($x, "torch") and size($x) <= 24
    when: is_float(result, "torch") and written_with(r"\.apply\(")
    let: {doubled: in_double()}
    prepare: |
      $doubled
      $x = $x.detach().requires_grad_()
      expected = torch.autograd.grad(weighted_total($call), $x)[0].sum()
    check: |
      with torch.autograd.forward_ad.dual_level():
          twin = torch.autograd.forward_ad.make_dual($x.detach(), torch.ones_like($x))
          got = torch.autograd.forward_ad.unpack_dual(weighted_total($call{twin})).tangent
      assert_same(got, expected, 1e-4)
    raising: excuses
    unless: {_none: got is None}
    nudge: 1e-6
    claim: its forward-mode derivative by $parameter differs from the backward one

  - name: gradient
    spares_values: true
    library: jax
    promised_by: the protocol of jax.grad
    waiver: *on_purpose
    each: is_float($x, "jax") and size($x) <= 8 and not declared("^(target|label|weight|mask)")
    when: is_float(result, "jax") and size(result) > 0
    over: {derivative: [jax.grad, jax.jacfwd]}
    prepare: |
      total = lambda $x: weighted_total($call)
      expected = slope_of(total, $x, 0.01)
    given: {_finite: is_finite(expected) and largest(expected) < 100 and abs(total($x)) < 100}
    check: |
      got = $derivative(total)($x).ravel().tolist()
      assert_same(got, expected, 0.05)
    raising: excuses
    unless:
      it is not smooth there: >-
        max(gap(slope_of(total, $x, 0.01, *side), expected) for side in ((1, 0), (0, 1), (2, 2)))
        > min(gap(got, expected), 0.1) / 5
    doubt:
      it cuts the gradient on purpose, and its docstring does not say so: written_with("stop_gradient")
      it may pass a gradient through a step on purpose: largest(expected) == 0 and is_finite(got)
      it is wrong at this very point alone: is_finite(got) and holds_when("shifted")
    shows: gradient by $parameter
    claim: its gradient by $parameter is not the slope of its result

  - name: compiled
    about: compiled code gives what eager code gives
    spares_values: true
    library: jax
    promised_by: the protocol of jax.jit
    each: is_float($x, "jax")
    when: is_array(result, "jax")
    prepare: expected = $call
    check: |
      got = jax.jit(lambda $x: $call)($x)
      assert_same(got, expected, $tolerance)
    unless:
      it cannot be traced: not isinstance(error, AssertionError) and not says(r"\bjit(table|-compatible| compatible)|under .{0,6}jit")
    claim: under jax.jit it does not give what it gives eagerly
