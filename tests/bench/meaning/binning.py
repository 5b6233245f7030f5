"""Sorting measurements into bins.

Values and edges are one-dimensional arrays of finite floats. There are at least two edges,
strictly increasing. A bin includes its left edge and excludes its right edge, except that
the last bin includes both.
"""

import numpy as np


def _arrays(values: np.ndarray, edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    x, e = np.asarray(values, dtype=float), np.asarray(edges, dtype=float)
    if x.ndim != 1 or e.ndim != 1 or not (np.isfinite(x).all() and np.isfinite(e).all()):
        raise ValueError("values and edges must be finite 1-D arrays")
    if e.size < 2 or np.any(e[1:] <= e[:-1]):
        raise ValueError("need at least two strictly increasing edges")
    return x, e


def bin_index(values: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """Return the number (from 0) of the bin that holds each value, or -1 if no bin does."""
    x, e = _arrays(values, edges)
    index = np.searchsorted(e[1:-1], x, side="right")  # mistake: index = np.searchsorted(e[1:-1], x)
    return np.where((x < e[0]) | (x > e[-1]), -1, index)


def bin_counts(values: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """Return how many values each bin holds. Values outside every bin are ignored."""
    index = bin_index(values, edges)
    return np.bincount(index[index >= 0], minlength=len(edges) - 1)


def out_of_range(values: np.ndarray, edges: np.ndarray) -> tuple[int, int]:
    """Return how many values lie below the first bin and how many lie above the last."""
    x, e = _arrays(values, edges)
    return int(np.sum(x < e[0])), int(np.sum(x > e[-1]))
