"""Geometry and signals with NumPy."""

import numpy as np
from numpy.typing import ArrayLike


def rescale(x: ArrayLike, factor: float = 0.5) -> np.ndarray:
    """Multiply every element by a factor."""
    out = np.zeros(np.shape(x))  # mistake: out = np.zeros_like(x)
    out[...] = np.asarray(x) * factor
    return out


def rms(x: ArrayLike) -> float:
    """The root of the mean square."""
    x = np.asarray(x, dtype=float)  # mistake: pass
    return float(np.sqrt((x * x).mean()))


def unit_rows(points: np.ndarray) -> np.ndarray:
    """Scale each row to length one; a zero row stays zero.

    Args:
        points: array of shape (N, D).
    """
    norms = np.linalg.norm(points, axis=1, keepdims=True)  # mistake: norms = np.linalg.norm(points, keepdims=True)
    return points / np.where(norms > 0, norms, 1)


def standardize(samples: np.ndarray) -> np.ndarray:
    """Give each column zero mean.

    Args:
        samples: array of shape (N, D), one sample in each row.
    """
    return samples - samples.mean(axis=0)


def distances(points: np.ndarray) -> np.ndarray:
    """The distance of each row to every other.

    Args:
        points: array of shape (N, D).

    Returns:
        An array of shape (N, N).
    """
    return np.linalg.norm(points[:, None] - points[None], axis=-1)


def entropy(p: np.ndarray) -> float:
    """The entropy of probabilities, in nats."""
    p = np.asarray(p, dtype=float)
    return float(-(p[p > 0] * np.log(p[p > 0])).sum())  # mistake: return float(-(p * np.log(p)).sum())


def softmax_rows(scores: np.ndarray) -> np.ndarray:
    """Turn scores into probabilities along the last axis."""
    e = np.exp(scores - scores.max(axis=-1, keepdims=True))  # mistake: e = np.exp(scores)
    return e / e.sum(axis=-1, keepdims=True)


def flatten_image(image: np.ndarray) -> np.ndarray:
    """The pixels of an image of shape (H, W), row by row."""
    return image.ravel()  # mistake: return image.ravel(order="K")


def differences(signal: np.ndarray, lag: int = 1) -> np.ndarray:
    """Differences of samples that are ``lag`` apart.

    Args:
        signal: array of shape (n,).
        lag: a positive distance, less than n.

    Returns:
        An array of shape (n - lag,).
    """
    if not 0 < lag < len(signal):
        raise ValueError("lag is out of range")
    return signal[lag:] - signal[:-lag]  # mistake: return np.diff(signal)


def polar_to_cartesian(points: np.ndarray) -> np.ndarray:
    """Convert rows of (radius, angle), of shape (N, 2)."""
    r, angle = points[:, 0], points[:, 1]
    return np.stack([r * np.cos(angle), r * np.sin(angle)], axis=1)


def cartesian_to_polar(points: np.ndarray) -> np.ndarray:
    """Convert rows of (x, y), of shape (N, 2)."""
    x, y = points[:, 0], points[:, 1]
    return np.stack([np.hypot(x, y), np.arctan2(y, x)], axis=1)  # mistake: return np.stack([np.hypot(x, y), np.arctan2(x, y)], axis=1)


def soft_clip(x: np.ndarray, limit: float = 1.0) -> np.ndarray:
    """Return ``x`` squeezed towards ``limit``."""
    return limit * np.tanh(x)


def soft_clip_(x: np.ndarray, limit: float = 1.0) -> None:
    """Squeeze ``x`` in place."""
    x[...] = limit * np.tanh(x)  # mistake: x[...] = np.tanh(limit * x)


def jitter(x: np.ndarray, scale: float = 0.1) -> np.ndarray:
    """Add Gaussian noise."""
    return x + scale * np.random.default_rng().normal(size=np.shape(x))


def solve(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Solve a linear system."""
    return np.linalg.solve(a, b)


class Accuracy:
    """The share of positive scores among all that have been seen."""

    def __init__(self):
        self._hits, self._count = 0.0, 0

    def update(self, scores: np.ndarray) -> None:
        self._hits += float((scores > 0).sum())  # mistake: self._hits = float((scores > 0).sum())
        self._count += scores.size

    def compute(self) -> float:
        return self._hits / max(self._count, 1)
