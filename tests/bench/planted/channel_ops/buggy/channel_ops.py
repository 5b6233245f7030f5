"""Small operations on image feature maps."""

import torch


def spatial_softmax(heatmaps: torch.Tensor, temperature: float = 1.0) -> torch.Tensor:
    """Turn each channel into a distribution over its pixels.

    Args:
        heatmaps: scores of shape (N, C, H, W).
        temperature: a positive number that divides the scores.

    Returns:
        A tensor of shape (N, C, H, W).
    """
    if temperature <= 0:
        raise ValueError("temperature must be positive")
    n, c, h, w = heatmaps.shape
    flat = heatmaps.view(n, c, h * w) / temperature
    return flat.softmax(dim=-1).reshape(n, c, h, w)


def channel_shuffle(x: torch.Tensor, groups: int) -> torch.Tensor:
    """Interleave the channels of ``x``, of shape (N, C, H, W), across ``groups`` groups."""
    n, c, h, w = x.shape
    if groups < 1 or c % groups:
        raise ValueError("groups must divide the number of channels")
    return x.reshape(n, groups, c // groups, h, w).transpose(1, 2).reshape(n, c, h, w)


def flat_alias(x: torch.Tensor) -> torch.Tensor:
    """Return a 1-D tensor that shares memory with ``x``, which must be contiguous."""
    return x.view(-1)
