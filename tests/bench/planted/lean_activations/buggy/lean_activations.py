"""Activations that keep only their input for the backward pass."""

import torch


class _Swish(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x, beta):
        ctx.save_for_backward(x)
        ctx.beta = beta
        return x * torch.sigmoid(beta * x)

    @staticmethod
    def backward(ctx, grad):
        (x,) = ctx.saved_tensors
        s = torch.sigmoid(ctx.beta * x)
        return grad * (s + x * s * (1 - s)), None


def swish(x: torch.Tensor, beta: float = 1.0) -> torch.Tensor:
    """Apply ``x * sigmoid(beta * x)`` to each element.

    Args:
        x: a floating-point tensor of any shape.
        beta: the slope of the gate.
    """
    return _Swish.apply(x, beta)


def round_ste(x: torch.Tensor) -> torch.Tensor:
    """Round to the nearest integer, with a straight-through estimator as the gradient."""
    return x + (x.round() - x).detach()
