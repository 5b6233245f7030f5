# Calls that cannot be derived from signatures, for operations that have formulas.
# docs/adapters.md has the format.

# Defaults that differ.
cholesky: {"*.scipy.linalg.cholesky": &lower "$(a, lower=True)", scipy.linalg.cholesky: *lower}
solve_triangular:
  "*scipy.linalg.solve_triangular": "$(a, b, lower=True)"
  torch.linalg.solve_triangular: "$(a, b, upper=False)"
  torch.triangular_solve: "$(b, a, upper=False)[0]"
  jax.lax.linalg.triangular_solve: "$(a, b, left_side=True, lower=True)"
  paddle.*: "$(a, b, upper=False)"
  keras.*: "$(a, b, lower=True)"
std: {paddle.std: "$(x, axis, unbiased=bool(ddof))"}
hardsigmoid:
  mxnet.*: "$(x, alpha=1 / 6)"
  paddle.*: "$(x, slope=1 / 6)" # its own is documented as 0.1666667
  chainer.*: {never: its slope is 1/5 where the others have 1/6}
l2_normalize:
  tensorflow.linalg.normalize: "$(x, axis=axis)[0]"
  chainer.functions.normalize: "$(x, 0, axis)"
  torch.nn.functional.normalize: derived
  paddle.nn.functional.normalize: derived
  keras.ops.normalize: derived
quantile: {scipy.stats.quantile: "$(x, q, axis=axis)"}

# These give the lower of two middle elements, with its index.
median: {torch.median: &lower_middle "$(x, axis)[0]", mindspore.ops.median: *lower_middle}
nanmedian: {torch.nanmedian: *lower_middle, mindspore.ops.nanmedian: *lower_middle}

# XLA's scans take no negative axis.
cumsum: {jax.lax.cumsum: &scan "$(x, axis % x.ndim)", mxnet.ndarray.cumsum: "$(x, axis=axis % x.ndim)"}
cumprod: {jax.lax.cumprod: *scan}
cummax: {jax.lax.cummax: *scan}
cummin: {jax.lax.cummin: *scan}
logcumsumexp: {jax.lax.cumlogsumexp: *scan}
argmax: {jax.lax.argmax: &position "$(x, axis % x.ndim, 'int32')"}
argmin: {jax.lax.argmin: *position}

# Orders and degrees that must be integers.
polygamma:
  torch.*: "$(int(n), x)"
  paddle.*: "$(x, int(n))"
  jax.scipy.*: "$(n.astype(int), x)"
hermite_h: {scipy.special.eval_hermite: &degree "$(n.astype(int), x)"}
hermite_he: {scipy.special.eval_hermitenorm: *degree}
legendre_p: {scipy.special.legendre_p: "$(n.astype(int), x)[0]"}

# Keras keeps the real and imaginary parts apart.
fft: {keras.ops.fft: &parts "tensorflow.complex(*$((keras.ops.real(x), keras.ops.imag(x))))"}
fft2: {keras.ops.fft2: *parts}
ifft2: {keras.ops.ifft2: *parts}
rfft: {keras.ops.rfft: "tensorflow.complex(*$(x))"}
irfft: {keras.ops.irfft: "$((keras.ops.real(x), keras.ops.imag(x)))"}

# Losses are brought to their mean.
binary_cross_entropy: {keras.ops.binary_crossentropy: "keras.ops.mean($(target, prediction))"}
binary_cross_entropy_with_logits:
  tensorflow.nn.sigmoid_cross_entropy_with_logits: "tensorflow.reduce_mean($(target, prediction))"
smooth_l1_loss: {mindspore.*: "$(prediction, target, reduction='mean')"}
cosine_similarity: {keras.losses.cosine_similarity: "-$(a, b)"}
cosine_embedding_loss: {torch.cosine_embedding_loss: "$(x, y, label).mean()"}
hinge_embedding_loss: {torch.hinge_embedding_loss: "$(x, label).mean()"}
margin_ranking_loss: {torch.margin_ranking_loss: "$(x, y, label, 0.5).mean()"}
triplet_margin_loss: {torch.triplet_margin_loss: "$(x, near, far).mean()"}

# Results in another form.
stft: {mindspore.*: {never: it returns pairs of reals}}
slogdet: {paddle.linalg.slogdet: "tuple($(a))"}

# The same name for something else.
inv: {mindspore.ops.inv: {never: it is the reciprocal of each element}}
cond:
  "*linalg.cond": derived
  "*": {never: it chooses between two branches of a program}
abs: {scipy.stats.*: &variable {never: it transforms a random variable}}
exp: {scipy.stats.*: *variable}
log: {scipy.stats.*: *variable}
power: {scipy.stats.*: {never: it is the power of a statistical test}}
bartlett: {scipy.stats.*: {never: it is a statistical test}}
identity: {"*.ops.identity": {never: it copies an array}}
