"""Measures of how far, and for how long, a price stays below its earlier highs.

`prices` is a non-empty one-dimensional array, oldest first, of numbers from 1e-9 to 1e12.
"""

import numpy as np


def _series(prices):
    p = np.asarray(prices, dtype=float)
    if p.ndim != 1 or p.size == 0 or not np.all((p >= 1e-9) & (p <= 1e12)):
        raise ValueError("prices must be a non-empty 1-D array of numbers from 1e-9 to 1e12")
    return p


def drawdowns(prices):
    """Return each price's shortfall from the highest price so far, as a fraction of that high."""
    p = _series(prices)
    highs = np.maximum.accumulate(p)
    return (highs - p) / highs


def max_drawdown(prices):
    """Return the largest fractional fall from any price to a later one, or 0 if prices never fall."""
    return float(drawdowns(prices).max())


def longest_underwater(prices):
    """Return the length of the longest run of consecutive prices that are below an earlier price.

    A run counts whether or not the price has recovered by the end of the series.
    """
    below = drawdowns(prices) > 0
    marks = np.flatnonzero(np.append(~below, True))  # mistake: marks = np.flatnonzero(~below)
    return int(np.max(np.diff(marks) - 1, initial=0))
