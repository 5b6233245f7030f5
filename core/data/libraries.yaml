# The libraries that `tenon diff` compares. docs/adapters.md has the format.
numpy:
  dtypes: [bool, integer, float16, float32, float64, complex]
  setup: import numpy as np
  tensor: return np.asarray(values, dtype)
  array: return np.asarray(t)
  namespaces:
    numpy:
    numpy.linalg: linalg
    numpy.fft: fft
    numpy.lib.stride_tricks: shape

scipy:
  dtypes: [bool, integer, float32, float64, complex]
  setup: import numpy as np
  tensor: return np.asarray(values, dtype)
  array: return np.asarray(t)
  namespaces:
    scipy.special: special
    scipy.linalg: linalg
    scipy.fft: fft
    scipy.signal: signal
    scipy.signal.windows: signal
    scipy.ndimage: image
    scipy.integrate:
    scipy.cluster.vq:
    scipy.spatial.distance: distance
    scipy.stats:
      family: stats
      methods: &distribution [pdf, logpdf, pmf, logpmf, cdf, logcdf, sf, logsf, ppf, isf]

torch:
  dtypes: [bool, signed, uint8, float, complex]
  setup: import torch
  tensor: return torch.as_tensor(values, dtype=getattr(torch, dtype))
  array: |
    if not isinstance(t, torch.Tensor):
        import numpy

        return numpy.asarray(t)
    return (t.float() if t.dtype == torch.bfloat16 else t).numpy(force=True)
  # Inductor's decompositions without its C++ compiler, which takes many seconds a function.
  compile: torch.compile(call, backend="aot_eager_decomp_partition", dynamic=False)
  gradient: |
    x = x if x.requires_grad else x.detach().requires_grad_()
    return torch.autograd.grad(f(x).sum(), x, create_graph=True)[0]
  first: t.reshape(-1)[0]
  namespaces:
    torch:
    torch.special: special
    torch.linalg: linalg
    torch.fft: fft
    torch.nn.functional: nn
    torch.nn:
      family: nn
      classes: [RNN, GRU, LSTM, RNNCell, GRUCell, LSTMCell, MultiheadAttention, TransformerEncoderLayer,
                TransformerDecoderLayer, Embedding, EmbeddingBag]
    torch.signal.windows: signal

jax:
  variables:
    JAX_PLATFORMS: cpu
    XLA_FLAGS: --xla_cpu_multi_thread_eigen=false
  setup: |
    import jax
    import numpy as np

    jax.config.update("jax_enable_x64", True)
  tensor: return jax.device_put(np.asarray(values, jax.numpy.dtype(dtype)))
  array: &numpy_with_bfloat16 |
    t = np.asarray(t)
    return t.astype("float32") if t.dtype.kind == "V" else t
  compile: jax.jit(call)
  gradient: |
    y, pull_back = jax.vjp(f, x)
    return pull_back(jax.numpy.ones_like(y))[0]
  first: t.reshape(-1)[0]
  namespaces:
    jax.numpy:
    jax.numpy.linalg: linalg
    jax.numpy.fft: fft
    jax.nn: nn
    jax.scipy.special: special
    jax.scipy.linalg: linalg
    jax.scipy.fft: fft
    jax.scipy.signal: signal
    jax.scipy.ndimage: image
    jax.scipy.integrate:
    jax.scipy.cluster.vq:
    jax.scipy.stats: {family: stats, methods: *distribution}
    jax.image: image
    jax.lax:
    jax.lax.linalg: linalg
    jax.ops:

tensorflow:
  variables: {TF_CPP_MIN_LOG_LEVEL: "2"}
  setup: |
    import numpy as np
    import tensorflow
  tensor: return tensorflow.constant(np.asarray(values, tensorflow.as_dtype(dtype).as_numpy_dtype))
  array: *numpy_with_bfloat16
  compile: tensorflow.function(call, autograph=False, jit_compile=True)
  gradient: &tape |
    with tensorflow.GradientTape() as tape:
        tape.watch(x)
        y = f(x)
    return tensorflow.convert_to_tensor(tape.gradient(y, x))
  first: tensorflow.reshape(t, [-1])[0]
  namespaces:
    tensorflow.math:
    tensorflow.math.special: special
    tensorflow.linalg: linalg
    tensorflow.nn: nn
    tensorflow.signal: signal
    tensorflow.image: image
    tensorflow.bitwise:
    tensorflow:
    tensorflow.experimental.numpy:

keras:
  variables: {KERAS_BACKEND: tensorflow, TF_CPP_MIN_LOG_LEVEL: "2"}
  setup: |
    import keras
    import numpy as np
    import tensorflow
  tensor: return tensorflow.constant(np.asarray(values, tensorflow.as_dtype(dtype).as_numpy_dtype))
  array: *numpy_with_bfloat16
  gradient: *tape
  first: tensorflow.reshape(t, [-1])[0]
  namespaces:
    keras.ops:
    keras.ops.linalg: linalg
    keras.ops.nn: nn
    keras.ops.image: image
    keras.activations: nn
    keras.losses: loss

paddle:
  dtypes: [bool, signed, uint8, float16, float32, float64, complex]
  setup: |
    import numpy as np
    import paddle

    paddle.disable_signal_handler()
  tensor: return paddle.to_tensor(np.asarray(values, dtype))
  array: return t.numpy() if isinstance(t, paddle.Tensor) else np.asarray(t)
  gradient: |
    x.stop_gradient = False
    return paddle.grad(f(x).sum(), x, create_graph=True)[0]
  first: t.reshape([-1])[0]
  namespaces:
    paddle:
    paddle.linalg: linalg
    paddle.fft: fft
    paddle.signal: signal
    paddle.nn.functional: nn
    paddle.geometric:

mindspore:
  dtypes: [bool, integer, float16, float32, float64, complex]
  variables: {GLOG_v: "3"}
  setup: |
    import mindspore
    import numpy as np
  tensor: return mindspore.Tensor(np.array(values, dtype, order="C"))
  array: return t.asnumpy() if isinstance(t, mindspore.Tensor) else np.asarray(t)
  gradient: "return mindspore.grad(lambda x: f(x).sum())(x)"
  first: t.reshape(-1)[0]
  namespaces:
    mindspore.ops:
    mindspore.numpy:
    mindspore.scipy.linalg: linalg

mxnet:
  dtypes: [bool, int8, int32, int64, uint8, float16, float32, float64]
  variables: {MXNET_ENGINE_TYPE: NaiveEngine}
  setup: |
    import mxnet
    import numpy as np

    mxnet.npx.set_np(shape=True, array=False)
  tensor: return mxnet.np.array(np.array(values, dtype, order="C"), dtype).as_nd_ndarray()
  array: return t.asnumpy() if hasattr(t, "asnumpy") else np.asarray(t)
  gradient: |
    if x.grad is None:
        x.attach_grad()
    with mxnet.autograd.record(train_mode=False):  # or BatchNorm would be another function
        y = f(x).as_nd_ndarray()
        return mxnet.autograd.grad(y, [x], create_graph=True, train_mode=False)[0]
  first: t.reshape(-1)[0]
  namespaces:
    mxnet.ndarray:
    mxnet.ndarray.linalg: linalg
    mxnet.numpy: {wrap: $.as_np_ndarray()}
    mxnet.numpy.linalg: {family: linalg, wrap: $.as_np_ndarray()}

chainer:
  dtypes: [bool, integer, float16, float32, float64]
  setup: |
    import chainer
    import numpy as np
  tensor: return np.asarray(values, dtype)
  array: return np.asarray(t.array if isinstance(t, chainer.Variable) else t)
  gradient: |
    x = x if isinstance(x, chainer.Variable) else chainer.Variable(x)
    return chainer.grad([chainer.functions.sum(f(x))], [x], enable_double_backprop=True)[0]
  first: t.reshape(-1)[0]
  namespaces:
    chainer.functions:
