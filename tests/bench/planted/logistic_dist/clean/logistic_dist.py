"""The logistic distribution."""

import numpy as np


class Logistic:
    """A logistic distribution on the real line.

    Args:
        loc: the mean.
        scale: a positive spread.
    """

    def __init__(self, loc: float = 0.0, scale: float = 1.0):
        if scale <= 0:
            raise ValueError("scale must be positive")
        self.loc, self.scale = loc, scale

    def _standard(self, x):
        return (np.asarray(x, dtype=float) - self.loc) / self.scale

    def logpdf(self, x: np.ndarray) -> np.ndarray:
        """The logarithm of the density at ``x``."""
        z = self._standard(x)
        return -z - 2 * np.logaddexp(0.0, -z) - np.log(self.scale)

    def pdf(self, x: np.ndarray) -> np.ndarray:
        """The density at ``x``."""
        return np.exp(self.logpdf(x))

    def cdf(self, x: np.ndarray) -> np.ndarray:
        """The probability of a value no greater than ``x``."""
        return np.exp(-np.logaddexp(0.0, -self._standard(x)))

    def sample(self, size: int, seed=None) -> np.ndarray:
        """Draw ``size`` values."""
        return np.random.default_rng(seed).logistic(self.loc, self.scale, size)
