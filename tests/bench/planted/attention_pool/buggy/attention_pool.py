"""Pooling of token features into one vector for each sequence."""

import torch
from torch import nn


class AttentionPool(nn.Module):
    """Additive attention pooling.

    Args:
        dim: size of the token features.
        hidden: size of the scoring layer.

    Shape:
        - Input: (N, T, dim)
        - Output: (N, dim)
    """

    def __init__(self, dim: int, hidden: int = 8):
        super().__init__()
        self.project = nn.Linear(dim, hidden)
        self.score = nn.Linear(hidden, 1, bias=False)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        if x.dim() != 3:
            raise ValueError(f"expected 3 dimensions, got {x.dim()}")
        scores = self.score(torch.tanh(self.project(x)))
        weights = torch.softmax(scores, dim=0)
        return (weights * x).sum(dim=1)


def center_batch(x: torch.Tensor) -> torch.Tensor:
    """Subtract the mean over the batch from each row of ``x``, of shape (N, D)."""
    return x - x.mean(dim=0, keepdim=True)
