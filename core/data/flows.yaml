# What `tenon run --integration` knows beforehand (docs/integration.md).

# Names that examples use without importing them, and that assertions need.
imports:
  F: import torch.nn.functional as F
  copy: import copy
  nn: from torch import nn
  np: import numpy as np
  pd: import pandas as pd
  pickle: import pickle
  pytest: import pytest
  tf: import tensorflow as tf
  torch: import torch

# A pattern in the name of what stores an object, and its replacement in the name of what restores it.
stores:
  - ['^dump', 'load']
  - ['^save', 'load']
  - ['^write', 'read']
  - ['^to_', 'from_']
  - ['^serialize', 'deserialize']
  - ['^encode', 'decode']
  - ['^export', 'import']

helpers:
  spread: |
    def spread(*shape):
        """Make distinct values between -1 and 1, with no generator."""
        return torch.arange(1.0, torch.Size(shape).numel() + 1).mul(1.7).sin().view(shape)
  make_model: |
    def make_model(*layers):
        """Build a small network with fixed weights, round the given layers."""
        model = nn.Sequential(nn.Linear(3, 4), *layers, nn.Tanh(), nn.Linear(4, 2))
        with torch.no_grad():
            for weights in model.parameters():
                weights.copy_(spread(*weights.shape) / 2)
        return model
  loss_of: |
    def loss_of(model, shape=(5, 3)):
        torch.manual_seed(0)
        output = model(spread(*shape))
        return nn.functional.mse_loss(output, spread(*output.shape).flip(0))
  train: |
    def train(model, optimizer, steps, scheduler=None, shape=(5, 3)):
        """Take some steps, and return the learning rate of each."""

        def closure():
            optimizer.zero_grad()
            loss = loss_of(model, shape)
            loss.backward()
            return loss

        rates = []
        for _ in range(steps):
            rates.append(optimizer.param_groups[0]["lr"])
            optimizer.step(closure)
            if scheduler:
                scheduler.step()
        return rates
  resume: |
    def resume(originals, fresh):
        """Load a copy of each original's state into its fresh twin."""
        for original, twin in zip(originals, fresh):
            twin.load_state_dict(copy.deepcopy(original.state_dict()))

# A public callable plays the first role that it fits: by the name of its `first` parameter, which
# gets `given`, or else as a subclass of `base`. Either way, `base` must have been imported.
# In a law, $call is a call of it, with those of `options` that it has and `size` for an integer;
# $shape is the first of `shapes` that works.
# `record` is an expression whose present value is asserted too. A broken law
# is a suspected bug if it holds with `control` in the place of `restore`.
roles:
  - role: an optimizer
    base: torch.optim.Optimizer
    first: params
    given: model.parameters()
    options: {lr: '0.05'}
    size: 2
    modules: [torch.nn]
    laws:
      - law: lowers the loss
        test: ${name}_lowers_the_loss
        claim: Steps of $label lower the loss of a network.
        record: model[0].weight[0].tolist()
        body: |
          model = make_model()
          before = loss_of(model)
          train(model, $call, steps=6)
          assert loss_of(model) < before
      - law: goes on from a checkpoint
        test: ${name}_resumes
        claim: Restored from a checkpoint, $label goes on as the original does.
        body: |
          def build():
              model = make_model()
              return model, $call

          original, restored = build(), build()
          train(*original, steps=2)
          $restore
          train(*original, steps=3)
          train(*restored, steps=3)
          torch.testing.assert_close(restored[0].state_dict(), original[0].state_dict())
        restore: resume(original, restored)
        control: train(*restored, steps=2)
  - role: a scheduler
    base: torch.optim.Optimizer
    first: optimizer
    given: optimizer
    size: 3
    modules: [torch.optim, torch.nn]
    laws:
      - law: lowers the loss
        test: ${name}_sets_the_rates
        claim: Training lowers the loss at the rates that $label sets.
        record: rates
        body: |
          model = make_model()
          optimizer = torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.5)
          before = loss_of(model)
          rates = train(model, optimizer, 7, $call)
          assert loss_of(model) < before
      - law: goes on from a checkpoint
        test: ${name}_resumes
        claim: Restored from a checkpoint, $label goes on as the original does.
        body: |
          def build():
              model = make_model()
              optimizer = torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.5)
              return model, optimizer, $call

          def rates_of(model, optimizer, scheduler, steps):
              return train(model, optimizer, steps, scheduler)

          original, restored = build(), build()
          rates_of(*original, steps=2)
          $restore
          assert rates_of(*restored, steps=5) == pytest.approx(rates_of(*original, steps=5))
        restore: resume(original, restored)
        control: rates_of(*restored, steps=2)
  - role: a wrapper of a layer
    base: torch.nn.Module
    first: model|module
    given: nn.Linear(4, 4)
    size: 2
    modules: [torch.nn, torch.optim]
    shapes: ['(5, 3)']
    laws: &layer
      - law: lowers the loss
        test: network_with_${name}_learns
        claim: Steps lower the loss of a network that holds $label.
        body: |
          torch.manual_seed(0)
          model = make_model($call)
          before = loss_of(model, $shape)
          train(model, torch.optim.SGD(model.parameters(), lr=0.05), 4, shape=$shape)
          assert loss_of(model, $shape) < before
      - law: goes on from a checkpoint
        test: network_with_${name}_resumes
        claim: Restored from a checkpoint, a network that holds $label goes on as the original does.
        body: |
          def build():
              torch.manual_seed(0)
              model = make_model($call)
              return model, torch.optim.SGD(model.parameters(), lr=0.05)

          original, restored = build(), build()
          train(*original, steps=2, shape=$shape)
          $restore
          for model, optimizer in (original, restored):
              train(model, optimizer, steps=2, shape=$shape)
          torch.testing.assert_close(loss_of(restored[0].eval(), $shape), loss_of(original[0].eval(), $shape))
        restore: resume(original, restored)
        control: train(*restored, steps=2, shape=$shape)
  - role: a layer
    base: torch.nn.Module
    size: 4
    modules: [torch.nn, torch.optim]
    shapes: ['(5, 3)', '(2, 4, 3)', '(2, 4, 4, 3)']
    laws: *layer
