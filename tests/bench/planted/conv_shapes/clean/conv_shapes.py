"""Arithmetic on the sizes of convolutions."""

import math
from typing import Union


def conv_output_size(size: int, kernel: int, stride: int = 1, padding: Union[int, str] = 0) -> int:
    """The length of the output of a convolution along one axis.

    Args:
        size: the length of the input.
        kernel: the length of the kernel.
        stride: the step between two outputs.
        padding: zeros added on each side, or "same".

    >>> conv_output_size(32, 3, stride=2, padding=1)
    16
    """
    if min(size, kernel, stride) < 1:
        raise ValueError("size, kernel and stride must be positive")
    if padding == "same":
        return math.ceil(size / stride)
    if isinstance(padding, str):
        raise ValueError(f"unknown padding {padding!r}")
    return max((size + 2 * padding - kernel) // stride + 1, 0)


def fan_in(channels: int, kernel: tuple[int, ...]) -> int:
    """The number of inputs that feed one output of a convolution."""
    return channels * math.prod(kernel)
