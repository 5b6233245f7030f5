"""Arithmetic on log-probabilities and logits."""

import numpy as np


def softplus(x: np.ndarray) -> np.ndarray:
    """A smooth approximation of ``max(x, 0)``, for any real ``x``.

    >>> round(float(softplus(np.array(0.0))), 4)
    0.6931
    """
    x = np.asarray(x)
    return np.log(1 + np.exp(x))


def log_sigmoid(x: np.ndarray) -> np.ndarray:
    """The logarithm of the logistic function."""
    return -softplus(-np.asarray(x))


def log_normalize(scores: np.ndarray, axis: int = -1) -> np.ndarray:
    """Shift ``scores`` so that their exponentials sum to one along ``axis``."""
    scores = np.asarray(scores)
    shifted = scores - scores.max(axis=axis, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=axis, keepdims=True))
