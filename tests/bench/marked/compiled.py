"""Functions for JAX."""

import jax
import jax.numpy as jnp


@jax.custom_jvp
def _cube(x):
    return x**3


@_cube.defjvp
def _cube_jvp(primals, tangents):
    return _cube(primals[0]), _slope(primals[0]) * tangents[0]


def cube(x: jax.Array) -> jax.Array:
    """The third power."""
    global _slope
    _slope = lambda v: 3 * v**2  # mistake: _slope = lambda v: 2 * v**2
    return _cube(x)


def limit(x: jax.Array) -> jax.Array:
    """Halve ``x`` if its sum is positive. It can be used under ``jax.jit``."""
    return jnp.where(x.sum() > 0, x / 2, x)  # mistake: return x / 2 if x.sum() > 0 else x


def positives(x: jax.Array) -> jax.Array:
    """The positive elements."""
    return x[x > 0]
