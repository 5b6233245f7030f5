uses: [numpy]

imports:
  jax: import jax
  jnp: import jax.numpy as jnp

state:
  - {get: jax.config.jax_enable_x64, name: x64, set: 'jax.config.update("jax_enable_x64", $self)'}

arrays:
  jax_array:
    types: [Array, ArrayLike, array, array_like, ndarray, Tracer]
    names: "[abxyz]|x[0-9]|arr|array|operand|inputs?|logits|data|values|weights?|params"
    literal: jnp.array({values}{dtype})
    signed: jnp.array(sample_array({shape}{variant}){dtype})
    unit: jnp.array(sample_array({shape}, 0, 1{variant}){dtype})
    integers: jnp.array(sample_array({shape}{variant}) > 0, dtype="{name}")
    ones: jnp.ones({shape}{dtype})
    zeros: jnp.zeros({shape}{dtype})
    dtype: ', dtype="%"'
    implied: float32 int32 bool

kinds:
  prng_key:
    types: [PRNGKey, KeyArray]
    names: "key|rng|prng_key|rng_key"
    values: [jax.random.PRNGKey(0), jax.random.key(0)]
  jax_dtype:
    types: [DTypeLike, DType, dtype]
    names: "dtype|.*_dtype"
    values: [jnp.float32, jnp.int32, jnp.bfloat16, jnp.complex64, bool]
  function1:
    values: [jnp.sin, "lambda x: jnp.sum(x**2)"]

modes:
  - "with jax.disable_jit(): pass"

assertions:
  ArrayImpl:
    items: $self.tolist() if $self.ndim and $self.dtype.name != "bfloat16" else None
    close: np.testing.assert_allclose($self, $expected, $tolerance)
    equal: np.testing.assert_array_equal($self, $expected)
    implied: bool
    typed: [$self.dtype.name]
    otherwise: [$self.shape, $self.dtype.name]

views:
  ArrayImpl:
    - [$self.shape]
    - [$self.dtype.name]
    - [$self.ravel().tolist()]

properties:
  - name: compiled-equals-eager
    given: np.array_equal(($call)($self), result) and jax.jit($call)($self).shape == result.shape
    check: np.testing.assert_allclose(jax.jit($call)($self), result, rtol=1e-4, atol=1e-5)
    returns: ArrayImpl

needs:
  - {reason: needs an accelerator, words: gpu tpu cuda rocm}
