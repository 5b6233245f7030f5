"""Feature normalisation with running statistics."""

import torch
from torch import nn


class RunningNorm(nn.Module):
    """Normalise features by batch statistics in training, and by running ones in evaluation.

    Args:
        num_features: size of the last dimension.
        momentum: weight of the newest batch in the running statistics.
        eps: added to the variance.

    Shape:
        - Input: (N, num_features)
        - Output: (N, num_features)
    """

    def __init__(self, num_features: int, momentum: float = 0.1, eps: float = 1e-5):
        super().__init__()
        self.momentum = momentum
        self.eps = eps
        self.weight = nn.Parameter(torch.ones(num_features))
        self.register_buffer("running_mean", torch.zeros(num_features))
        self.register_buffer("running_var", torch.ones(num_features))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        if self.training:
            mean, var = x.mean(dim=0), x.var(dim=0, unbiased=False)
            with torch.no_grad():
                self.running_mean += self.momentum * (mean - self.running_mean)
                self.running_var += self.momentum * (var - self.running_var)
        else:
            mean, var = self.running_mean, self.running_var
        return self.weight * (x - mean) / torch.sqrt(var + self.eps)
