"""Descriptions of arrays, used as keys of a cache of compiled functions."""

import math

import numpy as np


class TensorSpec:
    """The shape and dtype of an array.

    Args:
        shape: a tuple of sizes.
        dtype: the name of a NumPy dtype.
        name: a label for messages.
    """

    def __init__(self, shape: tuple, dtype: str = "float32", name: str = ""):
        self.shape = tuple(int(size) for size in shape)
        self.dtype = np.dtype(dtype)
        self.name = name

    def nbytes(self) -> int:
        """The memory that such an array takes."""
        return math.prod(self.shape) * self.dtype.itemsize

    def matches(self, array: np.ndarray) -> bool:
        """Whether ``array`` has this shape and dtype."""
        return array.shape == self.shape and array.dtype == self.dtype

    def __eq__(self, other):
        if not isinstance(other, TensorSpec):
            return NotImplemented
        return self.shape == other.shape and self.dtype == other.dtype

    def __hash__(self):
        return hash((self.shape, self.dtype))

    def __repr__(self):
        return f"TensorSpec({self.shape}, {self.dtype.name!r}, {self.name!r})"
