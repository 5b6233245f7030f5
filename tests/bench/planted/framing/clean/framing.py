"""Cutting signals into overlapping frames."""

import numpy as np


def frame(signal: np.ndarray, size: int, hop: int = 1) -> np.ndarray:
    """Cut a signal into frames.

    Args:
        signal: array of shape (n,).
        size: samples in a frame, from 1 to n.
        hop: samples between the starts of two frames.

    Returns:
        An array of shape (1 + (n - size) // hop, size).
    """
    signal = np.asarray(signal)
    if signal.ndim != 1:
        raise ValueError("signal must be one-dimensional")
    if hop < 1 or not 1 <= size <= len(signal):
        raise ValueError("size or hop is out of range")
    starts = np.arange(0, len(signal) - size + 1, hop)
    return signal[starts[:, None] + np.arange(size)]


def frame_energy(signal: np.ndarray, size: int, hop: int = 1) -> np.ndarray:
    """Return the mean square of each frame."""
    return (frame(signal, size, hop).astype(float) ** 2).mean(axis=1)
