# Other ways to make a call, which must agree with the plain one. docs/forms.md has the format.

# For every library that has `gradient`.
any:
  helpers:
    waves: |
      def waves(t):
          shape = tuple(t.shape)
          return np.cos(np.arange(1, 1 + np.prod(shape))).reshape(shape)
    symmetric_waves: |
      def symmetric_waves(t):
          return waves(t) + waves(t).swapaxes(-1, -2)
    outputs: |
      def outputs(y):
          return list(y) if isinstance(y, (tuple, list)) else [y]
    weighed: |
      def weighed(y):
          y = outputs(y)[0]
          return y * tensor(waves(y), "float64")
    # From a polynomial through nearby values. It is NaN at a kink, and where rounding hides it.
    slope: |
      def slope(f, x, direction, order):
          steps = np.linspace(-1, 1, 11)
          for reach in (1e-2, 1e-3, 1e-5):
              moved = (tensor(x + reach * step * direction, "float64") for step in steps)
              terms = [array(outputs(f(each))[0]) for each in moved]
              if terms[0].dtype != "float64":
                  break
              values = np.array([(term * waves(term)).sum() for term in terms])
              if not np.isfinite(values).all():
                  continue
              fit = np.polyfit(steps, values, 6)
              noise = max(abs(np.polyval(fit, steps) - values).max(), 1e-15 * abs(terms[5]).sum())
              scale = (1, 1, 2, 6)[order] / reach**order
              if abs(fit[-1 - order]) > 1e6 * noise:
                  return tensor(fit[-1 - order] * scale, "float64")
              if order > 1 and abs(fit[-1 - order]) < 100 * noise < 1e-5 / scale:
                  return tensor(0.0, "float64")
          return tensor(np.nan, "float64")
  slope: "return slope(lambda $x: call($parameters), array($x), array($x) * $waves($x), $order)"
  along: |
    direction = tensor(array($x) * $waves($x), "float64")
    along = lambda t: weighed(call($moved))
    t = tensor(0.0, "float64")
  forms:
    slope:
      {mode: grad, order: 1, about: differentiated along $x, run: "return gradient(along, t)"}
    second-slope:
      mode: grad2
      order: 2
      about: differentiated twice along $x
      run: "return gradient(lambda t: gradient(along, t), t)"

numpy:
  wide: return call(*(t.astype("longdouble") for t in [$parameters])).astype("float64")
  forms: &numpy_forms
    method: &method
      {mode: method, in: [numpy], namesake: true, about: as a method, run: return $first.$name($rest)}
    operator: &operator
      mode: method
      in: [numpy]
      about: as an operator
      run: return $spelled
      operations:
        add: x + y
        subtract: x - y
        multiply: x * y
        divide: x / y
        floor_divide: x // y
        remainder: x % y
        power: x**y
        negative: -x
        abs: abs(x)
        matmul: a @ b
        less: x < y
        less_equal: x <= y
        greater: x > y
        greater_equal: x >= y
        not_equal: x != y
        bitwise_and: x & y
        bitwise_or: x | y
        bitwise_xor: x ^ y
    # What it returns, and not `out`: some functions take any keyword, and have no such one.
    out:
      mode: out
      about: with out=
      run: |
        out = np.ones_like($plain)
        return $api($arguments, out=out)
    out-strided:
      cause: out
      mode: out
      about: with a strided out=
      run: |
        out = np.stack([np.ones_like($plain)] * 2, -1)[..., 0]
        return $api($arguments, out=out)
    out-aliased:
      cause: aliased
      mode: out
      each: array
      about: with its input $x as out=
      run: |
        plain = $plain
        assert plain.shape == $x.shape and plain.dtype == $x.dtype
        return $api($arguments, out=$x)
    reversed:
      cause: layout
      mode: layout
      each: array
      about: with negative strides in $x
      run: |
        $x = np.flip(np.flip($x).copy())
        return $plain
    byte-swapped:
      cause: layout
      mode: layout
      each: array
      about: with $x in the other byte order
      run: |
        $x = $x.astype($x.dtype.newbyteorder())
        result = $plain
        return [t.astype(t.dtype.newbyteorder("=")) for t in map(np.asarray, outputs(result))]
    expanded:
      cause: layout
      mode: layout
      each: free
      repeats: true
      about: with $x broadcast from its first row
      run: |
        $x = np.broadcast_to($x[:1], $x.shape)
        return $plain
      against: |
        $x = np.broadcast_to($x[:1], $x.shape).copy()
        return $plain

scipy:
  forms: *numpy_forms

torch:
  helpers:
    layer: |
      def layer(kind, like, *sizes, **options):
          torch.manual_seed(0)
          return kind(*sizes, **options).to(like).eval()
    forward: |
      def forward(f):
          return lambda t: torch.func.jvp(lambda t: f(t).sum(), (t,), (torch.ones_like(t),))[1]
    backward: |
      def backward(f):
          return torch.func.grad(lambda t: f(t).sum())
    gradients: |
      def gradients(f, x):
          x = x.detach().requires_grad_()
          ys = (outputs(f(x))[i] for i in range(len(outputs(f(x)))))
          return [torch.autograd.grad(y, x, torch.tensor(waves(y)).to(y))[0] for y in ys]
  links:
    transpose: $.transpose(0, -1)
    slice: $[..., 1:]
    every other: $[..., ::2]
    flatten: $.reshape(-1)
    flip: $.flip(0)
    scale: $ * 1.5
    add y: $ + y
    times y: $ * y
    relu: $.relu()
    sum: $.sum(-1, keepdim=True)
    max: $.amax(0)
    softmax: $.softmax(0)
    cumsum: $.cumsum(-1)
    where: torch.where(y > 0, $, y)
    cat: torch.cat([$, y])
    pad: torch.nn.functional.pad($, (1, 2))
    integers: ($ + (y * 3).int() % 4)
    gather: $[y[:, 0].argsort()]
  forms:
    method: {mode: method, in: [torch], namesake: true, about: as a method, run: return $first.$name($rest)}
    operator: {like: *operator, in: [torch]}
    inplace: &inplace
      {mode: inplace, in: [torch], about: in place, run: "return $first.clone().${name}_($rest)"}
    inplace-aliased:
      cause: aliased
      mode: inplace
      in: [torch]
      each: later
      repeats: true
      about: in place, with the same tensor as $x
      run: |
        assert $first.shape == $x.shape and $first.dtype == $x.dtype
        $first = $x
        return $first.${name}_($rest)
      against: |
        assert $first.shape == $x.shape and $first.dtype == $x.dtype
        $first = $x.clone()
        return $plain
    inplace-strided:
      cause: inplace
      mode: inplace
      in: [torch]
      about: in place, on a strided tensor
      run: return torch.stack([$first] * 2, -1)[..., 0].${name}_($rest)
    inplace-option:
      {cause: inplace, mode: inplace, in: [torch.nn.functional], about: in place, run: "return $api($arguments, inplace=True)"}
    out:
      mode: out
      about: with out=
      run: |
        out = torch.ones_like($plain)
        $api($arguments, out=out)
        return out
    out-strided:
      cause: out
      mode: out
      about: with a strided out=
      run: |
        out = torch.stack([torch.ones_like($plain)] * 2, -1)[..., 0]
        $api($arguments, out=out)
        return out
    out-aliased:
      cause: aliased
      mode: out
      each: array
      about: with its input $x as out=
      run: |
        plain = $plain
        assert plain.shape == $x.shape and plain.dtype == $x.dtype
        return $api($arguments, out=$x)
    module:
      {mode: module, in: [torch.nn.functional], classes: torch.nn, namesake: true, about: as a module, run: return $spelled($others)($arrays)}
    no-grad: {mode: module, in: [torch.nn], about: under no_grad, run: "return torch.no_grad()(call)($parameters)"}
    requires-grad:
      each: continuous
      about: where $x requires a gradient
      run: |
        $x = $x.requires_grad_()
        return $plain
    transposed:
      cause: layout
      mode: layout
      each: array
      about: with $x a transposed view
      run: |
        $x = $x.transpose(0, -1).contiguous().transpose(0, -1)
        return $plain
    channels-last:
      cause: layout
      mode: layout
      each: array
      about: with $x channels-last
      run: |
        $x = $x.contiguous(memory_format={4: torch.channels_last, 5: torch.channels_last_3d}[$x.ndim])
        return $plain
    offset:
      cause: layout
      mode: layout
      each: array
      about: with $x at an offset in its storage
      run: |
        $x = torch.cat([torch.ones(3).to($x), $x.reshape(-1)])[3:].view($x.shape)
        return $plain
    negated-view:
      cause: layout
      mode: layout
      each: continuous
      about: with $x a lazily negated view
      run: |
        $x = torch.complex($x, -$x).conj().imag
        return $plain
    expanded:
      cause: layout
      mode: layout
      each: free
      repeats: true
      about: with $x expanded from its first row
      run: |
        $x = $x[:1].expand_as($x)
        return $plain
      against: |
        $x = $x[:1].expand_as($x).clone(memory_format=torch.contiguous_format)
        return $plain
    overlapping:
      cause: layout
      mode: layout
      each: free
      repeats: true
      about: with the rows of $x overlapping
      run: |
        $x = $x.contiguous().as_strided($x.shape, [1] * $x.ndim)
        return $plain
      against: |
        $x = $x.contiguous().as_strided($x.shape, [1] * $x.ndim).clone(memory_format=torch.contiguous_format)
        return $plain
    vmap:
      mode: vmap
      each: free
      about: under vmap over $x
      run: |
        batch = torch.stack([$x, $x.flip(-1)], -1)
        return torch.vmap(lambda $x: outputs($plain)[0], in_dims=-1)(batch)
      against: |
        return torch.stack([outputs($plain)[0] for $x in ($x, $x.flip(-1))])
    vmap-all:
      cause: vmap
      mode: vmap
      about: under vmap
      run: return outputs(torch.vmap(call)(*(torch.stack([t] * 3) for t in [$parameters])))[0]
      against: return torch.stack([outputs($plain)[0]] * 3)
    jvp: &jvp
      {mode: jvp, order: 1, about: differentiated in forward mode along $x, run: return forward(along)(t)}
    vmap-of-grad:
      {cause: derivative, mode: vmap, order: 1, composed: true, about: "differentiated along $x, under vmap", run: "return torch.vmap(backward(along))(t.repeat(2))[1]"}
    vmap-of-jvp:
      {cause: derivative, mode: vmap, order: 1, composed: true, about: "differentiated in forward mode along $x, under vmap", run: "return torch.vmap(forward(along))(t.repeat(2))[1]"}
    grad-of-vmap:
      {cause: derivative, mode: vmap, order: 1, composed: true, about: "under vmap, differentiated along $x", run: "return backward(lambda t: torch.vmap(along)(t.repeat(2))[1])(t)"}
    jvp-of-grad: &jvp_of_grad
      {cause: second-order, mode: jvp, order: 2, about: "differentiated backward, then forward, along $x", run: return forward(backward(along))(t)}
    grad-of-jvp: &grad_of_jvp
      {cause: second-order, mode: jvp, order: 2, about: "differentiated forward, then backward, along $x", run: return backward(forward(along))(t)}
    jvp-of-jvp: &jvp_of_jvp
      {cause: second-order, mode: jvp, order: 2, about: differentiated forward twice along $x, run: return forward(forward(along))(t)}
    third-slope:
      mode: grad3
      order: 3
      about: differentiated three times along $x
      run: "return gradient(lambda t: gradient(lambda t: gradient(along, t), t), t)"
    inductor: &compiled
      cause: forward
      mode: compiled
      about: compiled
      define: compiled = torch.compile(call, dynamic=False)
      run: return compiled($parameters)
    inductor-dynamic:
      {cause: dynamic, like: *compiled, about: compiled for dynamic shapes, define: "compiled = torch.compile(call, dynamic=True)"}
    inductor-backward: &compiled_backward
      cause: backward
      like: *compiled
      each: first
      about: compiled and differentiated by $x
      run: "return gradients(lambda $x: compiled($parameters), $x)"
      against: "return gradients(lambda $x: call($parameters), $x)"

jax:
  helpers:
    forward: |
      def forward(f):
          return lambda t: jax.jvp(lambda t: f(t).sum(), (t,), (t + 1,))[1]
    backward: |
      def backward(f):
          return jax.grad(lambda t: f(t).sum())
    gradients: |
      def gradients(f, x):
          parts = (jax.vjp(lambda x: outputs(f(x))[i], x) for i in range(len(outputs(f(x)))))
          return [pull_back(waves(y).astype(y.dtype))[0] for y, pull_back in parts]
  links:
    transpose: $.T
    slice: $[..., 1:]
    flatten: $.reshape(-1)
    flip: $[::-1]
    scale: $ * 1.5
    add y: $ + y
    times y: $ * y
    relu: jax.numpy.maximum($, 0)
    sum: $.sum(-1, keepdims=True)
    max: $.max(0)
    cumsum: $.cumsum(-1)
    where: jax.numpy.where(y > 0, $, y)
  forms:
    method: {like: *method, in: [jax.numpy]}
    operator: {like: *operator, in: [jax.numpy]}
    vmap:
      mode: vmap
      each: free
      about: under vmap over $x
      run: |
        batch = jax.numpy.stack([$x, $x[..., ::-1]], -1)
        return jax.vmap(lambda $x: outputs($plain)[0], in_axes=-1)(batch)
      against: |
        return jax.numpy.stack([outputs($plain)[0] for $x in ($x, $x[..., ::-1])])
    jvp: *jvp
    jvp-of-grad: *jvp_of_grad
    xla: {like: *compiled, define: compiled = jax.jit(call)}
    xla-backward:
      like: *compiled_backward
      define: "compiled = jax.jit(lambda $parameters: gradients(lambda $x: call($parameters), $x))"
      run: return compiled($parameters)

tensorflow:
  helpers:
    forward: |
      def forward(f, t):
          with tensorflow.autodiff.ForwardAccumulator(t, t + 1) as accumulator:
              y = tensorflow.reduce_sum(f(t))
          return accumulator.jvp(y)
    gradients: |
      def gradients(f, x):
          with tensorflow.GradientTape(persistent=True) as tape:
              tape.watch(x)
              ys = outputs(f(x))
          weights = [tensorflow.constant(waves(y), y.dtype) for y in ys]
          return [tensorflow.convert_to_tensor(tape.gradient(y, x, w)) for y, w in zip(ys, weights)]
  links:
    transpose: tensorflow.transpose($)
    slice: $[..., 1:]
    flatten: tensorflow.reshape($, [-1])
    flip: $[::-1]
    scale: $ * 1.5
    add y: $ + y
    times y: $ * y
    relu: tensorflow.nn.relu($)
    sum: tensorflow.reduce_sum($, -1, keepdims=True)
    max: tensorflow.reduce_max($, 0)
    cumsum: tensorflow.cumsum($, -1)
    where: tensorflow.where(y > 0, $, y)
  forms:
    operator: {like: *operator, in: [tensorflow.math]}
    jvp: {like: *jvp, run: "return forward(along, t)"}
    xla: {like: *compiled, define: "compiled = tensorflow.function(call, autograph=False, jit_compile=True)"}
    xla-dynamic:
      cause: dynamic
      like: *compiled
      about: compiled for dynamic shapes
      define: compiled = tensorflow.function(call, autograph=False, jit_compile=True)
      run: |
        specs = [tensorflow.TensorSpec([None] * t.ndim, t.dtype) for t in [$parameters]]
        return compiled.get_concrete_function(*specs)($parameters)
    xla-backward:
      like: *compiled_backward
      define: "compiled = tensorflow.function(lambda $parameters: gradients(lambda $x: call($parameters), $x), autograph=False, jit_compile=True)"
      run: return compiled($parameters)

paddle:
  forms:
    method: {like: *method, in: [paddle]}
    operator: {like: *operator, in: [paddle]}
    inplace: {like: *inplace, in: [paddle]}
    module:
      {mode: module, in: [paddle.nn.functional], classes: paddle.nn, namesake: true, about: as a layer, run: return $spelled($others)($arrays)}
    transposed:
      cause: layout
      mode: layout
      each: array
      about: with $x a transposed view
      run: |
        axes = list(range($x.ndim))[::-1]
        $x = $x.transpose(axes).contiguous().transpose(axes)
        return $plain
