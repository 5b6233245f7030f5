"""Moments of data that arrives in pieces."""

import numpy as np


class RunningMoments:
    """The mean and variance of all the values seen so far."""

    def __init__(self):
        self.reset()

    def reset(self) -> None:
        """Forget everything."""
        self.count, self.mean, self._m2 = 0, 0.0, 0.0

    def update(self, values: np.ndarray) -> None:
        """Take in a batch of values."""
        values = np.asarray(values, dtype=float).ravel()
        if not values.size:
            return
        total = self.count + values.size
        delta = values.mean() - self.mean
        self.mean += delta * values.size / total
        self.count = total
        self._m2 += ((values - values.mean()) ** 2).sum() + delta**2 * (
            self.count - values.size
        ) / total

    def variance(self) -> float:
        """The population variance.

        Raises:
            ValueError: if no value has been seen.
        """
        if not self.count:
            raise ValueError("no values yet")
        return float(self._m2 / self.count)
