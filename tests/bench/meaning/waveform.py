"""Basic measurements of sampled signals.

A signal is a non-empty one-dimensional array of real samples, none above 1e100 in magnitude.
"""

import numpy as np


def _signal(samples):
    x = np.asarray(samples, dtype=float)
    if x.ndim != 1 or x.size == 0 or not np.all(np.abs(x) <= 1e100):
        raise ValueError("expected a non-empty 1-D signal with samples within +/-1e100")
    return x


def rms(samples):
    """Return the root mean square of the samples."""
    x = _signal(samples)
    peak = np.max(np.abs(x))
    if peak == 0:
        return 0.0
    return float(peak * np.sqrt(np.mean((x / peak) ** 2)))


def zero_crossings(samples):
    """Return how often the signal changes sign, skipping samples that are exactly zero."""
    x = _signal(samples)
    positive = x[x != 0] > 0
    return int(np.count_nonzero(positive[1:] != positive[:-1]))


def smooth(samples, alpha):
    """Return the exponentially smoothed signal, which starts at the first sample.

    Each later output moves from the previous output towards the current sample by the
    fraction `alpha` (0 to 1) of the distance between them.
    """
    x = _signal(samples)
    if not 0 <= alpha <= 1:
        raise ValueError("alpha must be between 0 and 1")
    y = x.copy()
    for i in range(1, x.size):
        y[i] = alpha * x[i] + (1 - alpha) * y[i - 1]  # mistake: y[i] = alpha * x[i] + (1 - alpha) * x[i - 1]
    return y
