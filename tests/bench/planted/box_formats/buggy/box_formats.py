"""Helpers for axis-aligned boxes, given as rows of (x1, y1, x2, y2)."""

import numpy as np


def box_area(boxes: np.ndarray) -> np.ndarray:
    """Return the area of each of ``boxes``, an array of shape (N, 4)."""
    boxes = np.asarray(boxes, dtype=float)
    sides = np.maximum(boxes[:, 2:] - boxes[:, :2], 0.0)
    return sides[:, 0] * sides[:, 1]


def scale_boxes(boxes: np.ndarray, sx: float, sy: float) -> np.ndarray:
    """Return the boxes as they lie in an image resized by ``sx`` and ``sy``.

    Args:
        boxes: array of shape (N, 4).
        sx: horizontal factor.
        sy: vertical factor.
    """
    out = np.asarray(boxes, dtype=float)
    if out.ndim != 2 or out.shape[1] != 4:
        raise ValueError("boxes must have shape (N, 4)")
    out[:, 0::2] *= sx
    out[:, 1::2] *= sy
    return out


def clip_boxes_(boxes: np.ndarray, width: int, height: int) -> np.ndarray:
    """Clip ``boxes``, of shape (N, 4), to the image and return them."""
    boxes[:, 0::2] = np.clip(boxes[:, 0::2], 0, width)
    boxes[:, 1::2] = np.clip(boxes[:, 1::2], 0, height)
    return boxes
