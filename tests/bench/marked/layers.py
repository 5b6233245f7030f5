"""Layers and losses for PyTorch."""

import torch
import torch.nn.functional as F
from torch import nn


class Head(nn.Module):
    """A linear layer with dropout in front.

    Shape:
        - Input: (N, dim)
        - Output: (N, 3)
    """

    def __init__(self, dim: int):
        super().__init__()
        self.linear = nn.Linear(dim, 3)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.linear(F.dropout(x, 0.5, self.training))  # mistake: return self.linear(F.dropout(x, 0.5))


class Stack(nn.Module):
    """Two linear layers of one width."""

    def __init__(self, dim: int):
        super().__init__()
        self.layers = nn.ModuleList(nn.Linear(dim, dim) for _ in range(2))  # mistake: self.layers = [nn.Linear(dim, dim) for _ in range(2)]

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        for layer in self.layers:
            x = torch.tanh(layer(x))
        return x


class Mixer(nn.Module):
    """Multiplies by a fixed triangular matrix."""

    def __init__(self, dim: int):
        super().__init__()
        self.register_buffer("matrix", torch.ones(dim, dim).tril())  # mistake: self.matrix = torch.ones(dim, dim).tril()

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return x @ self.matrix


class DropRows(nn.Module):
    """Stochastic depth, which is the identity at evaluation."""

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        keep = torch.rand_like(x) > 0.5 * self.training  # mistake: keep = torch.rand_like(x) > 0.5
        return x * keep


class Noise(nn.Module):
    """Adds Gaussian noise, in training and in evaluation alike."""

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return x + torch.randn_like(x)


def global_pool(x: torch.Tensor) -> torch.Tensor:
    """Average over the pixels.

    Args:
        x: images of shape (B, C, H, W).

    Returns:
        A tensor of shape (B, C).
    """
    return x.mean(dim=(2, 3))  # mistake: return x.mean(dim=(2, 3), keepdim=True).squeeze()


def rescale(x: torch.Tensor) -> torch.Tensor:
    """Divide each image, of shape (B, C, H, W) in all, by one more than its largest magnitude."""
    return x / (1 + x.abs().amax(dim=(1, 2, 3), keepdim=True))  # mistake: return x / (1 + x.abs().max())


def sinc_like(x: torch.Tensor) -> torch.Tensor:
    """sin(x) / x, which is 1 at 0."""
    safe = torch.where(x == 0, torch.ones_like(x), x)  # mistake: safe = x
    return torch.where(x == 0, torch.ones_like(x), torch.sin(safe) / safe)


def smooth(x: torch.Tensor) -> torch.Tensor:
    """Average neighbours along the last axis of ``x``, of shape (B, 1, T)."""
    kernel = x.new_full((1, 1, 3), 1 / 3)  # mistake: kernel = torch.full((1, 1, 3), 1 / 3)
    return F.conv1d(x, kernel, padding=1)


def masked_mean(x: torch.Tensor, floor: float = 0.0) -> torch.Tensor:
    """Return the mean of ``x``, with what is below ``floor`` counted as zero."""
    x = x.clone()  # mistake: pass
    x[x < floor] = 0
    return x.float().mean()


def scaled_tanh(x: torch.Tensor, gain: float = 1.0) -> torch.Tensor:
    """Apply tanh, and a gain."""
    return gain * torch.tanh(x)


class ScaledTanh(nn.Module):
    """The module form of scaled_tanh."""

    def __init__(self, gain: float = 1.0):
        super().__init__()
        self.gain = gain

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return scaled_tanh(x, self.gain)  # mistake: return scaled_tanh(x)


class _Reverse(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        return x.clone()

    @staticmethod
    def backward(ctx, grad):
        return -grad


def reverse_gradient(x: torch.Tensor) -> torch.Tensor:
    """The identity, whose gradient has the other sign."""
    return _Reverse.apply(x)


def hinge(x: torch.Tensor) -> torch.Tensor:
    """The sum of the positive parts."""
    return x.clamp(min=0).sum()
