"""Estimates from weighted survey responses.

Values and weights are non-empty one-dimensional arrays of the same length. Values lie
within +/-1e9 and weights between 1e-9 and 1e9. Only the ratios between weights matter.
"""

import numpy as np


def _shares(weights: np.ndarray) -> np.ndarray:
    w = np.asarray(weights, dtype=float)
    if w.ndim != 1 or w.size == 0 or not np.all((w >= 1e-9) & (w <= 1e9)):
        raise ValueError("weights must be a non-empty 1-D array of numbers from 1e-9 to 1e9")
    return w / w.sum()


def _paired(values: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    x, p = np.asarray(values, dtype=float), _shares(weights)
    if x.shape != p.shape or not np.all(np.abs(x) <= 1e9):
        raise ValueError("values must match the weights in length and lie within +/-1e9")
    return x, p


def weighted_mean(values: np.ndarray, weights: np.ndarray) -> float:
    """Return the average of the values, each counted in proportion to its weight."""
    x, p = _paired(values, weights)
    return float(p @ x)


def weighted_variance(values: np.ndarray, weights: np.ndarray) -> float:
    """Return the weighted average of the squared distances from the weighted mean.

    No small-sample correction is applied.
    """
    x, p = _paired(values, weights)
    deviations = x - p @ x  # mistake: deviations = x - x.mean()
    return float(p @ deviations**2)


def effective_size(weights: np.ndarray) -> float:
    """Return Kish's effective sample size: the squared sum of the weights over their sum of squares."""
    p = _shares(weights)
    return float(1 / (p @ p))
