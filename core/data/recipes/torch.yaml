imports:
  torch: import torch
  nn: from torch import nn
  F: import torch.nn.functional as F
  np: import numpy as np

helpers:
  sample_tensor: |
    def sample_tensor(shape, low=-2, high=2, variant=0, dtype=torch.float32):
        """Make distinct values that look random, and need no generator."""
        steps = torch.arange(math.prod(shape), dtype=torch.float64) + 1 + 100 * variant
        return (low + (high - low) * (steps**2 * 0.6180339 % 1)).reshape(shape).to(dtype)
  with_fixed_weights: |
    def with_fixed_weights(module):
        """Replace the module's random weights with known ones."""
        with torch.no_grad():
            for i, parameter in enumerate(module.parameters()):
                parameter.copy_(sample_tensor(parameter.shape, -1, 1, variant=5 + i))
        return module
  with_grad: |
    def with_grad(tensor):
        """Make a parameter that has been through a backward pass."""
        parameter = nn.Parameter(tensor)
        (parameter**2).sum().backward()
        return parameter
  input_for: |
    def input_for(module):
        """Make a batch that suits the module's first layer."""
        for layer in module.modules():
            if isinstance(layer, nn.Embedding):
                return torch.tensor([[0, 1]])
            if hasattr(layer, "in_channels"):
                return sample_tensor((2, layer.in_channels, *[4] * len(layer.kernel_size)))
            for name in ("in_features", "input_size", "num_features"):
                if hasattr(layer, name):
                    return sample_tensor((2, getattr(layer, name)))
        return sample_tensor((2, 2))
  without: |
    def without(mapping, ending):
        return {key: value for key, value in mapping.items() if not key.endswith(ending)}
  saved: |
    def saved(value):
        buffer = io.BytesIO()
        torch.save(value, buffer)
        buffer.seek(0)
        return buffer

setup:
  - torch.manual_seed(0)

state:
  - {name: default_dtype, get: torch.get_default_dtype(), set: torch.set_default_dtype($self)}
  - {name: grad_enabled, get: torch.is_grad_enabled(), set: torch.set_grad_enabled($self)}
  - {name: anomaly, get: torch.is_anomaly_enabled(), set: torch.set_anomaly_enabled($self)}
  - name: deterministic
    get: torch.are_deterministic_algorithms_enabled()
    set: torch.use_deterministic_algorithms($self)
  - name: print_options
    get: dict(vars(torch._tensor_str.PRINT_OPTS))
    set: vars(torch._tensor_str.PRINT_OPTS).update($self)
  - {get: torch.is_inference_mode_enabled()}
  - {get: torch.autograd._profiler_enabled()}
  - {get: torch._C._get_tracing_state() is None}
  - name: has_process_group
    get: torch.distributed.is_initialized()
    set: $self or not torch.distributed.is_initialized() or torch.distributed.destroy_process_group()

arrays:
  tensor:
    types: [Tensor, tensor, tensors, Tensors, FloatTensor, _TensorOrTensors, Variable]
    names: "[abxyqkvt]|input|inputs?[0-9]?|.*tensors?|self|other|target|weight|bias|data|src|tgt|query|key|value|memory|hx|output|.*grad.*|mat|vec|anchor|positive|negative|var|logits|.*probs|sequences?"
    literal: torch.tensor({values}{dtype})
    signed: sample_tensor({shape}{variant}{dtype})
    unit: sample_tensor({shape}, 0, 1{variant}{dtype})
    integers: (sample_tensor({shape}{variant}) > 0).to(torch.{name})
    ones: torch.ones({sizes}{dtype})
    zeros: torch.zeros({sizes}{dtype})
    dtype: ", dtype=torch.%"
    implied: float32 int64 bool

kinds:
  tensor:
    values:
      - $array.requires_grad_()
      - $array.double().requires_grad_()
      - with_grad($array)
      - $array.to_sparse()
      - torch.quantize_per_tensor($array, 0.1, 8, torch.quint8)
      - torch.quantize_per_tensor($array, 0.1, 0, torch.qint8)
      - $array.requires_grad_() * 2
      - torch.tensor([[1 + 2j, -0.5j], [3, 0.25 - 1j]], dtype=torch.complex128, requires_grad=True)
      - $array.to("meta")
      - torch.eye($size).to_sparse_csr()
      - torch.quantize_per_channel(sample_tensor((2, 2)), torch.tensor([0.1, 0.2]), torch.tensor([0, 0]), 0, torch.qint8)
      - torch.nested.nested_tensor([sample_tensor((2, $size)), sample_tensor((1, 2))])
      - $array.cuda()
  parameter:
    types: [Parameter]
    names: "param|parameter"
    values: [nn.Parameter($array), with_grad($array), nn.parameter.UninitializedParameter()]
  parameters:
    names: "params|parameters"
    values: ["[with_grad($array), with_grad($array)]", "list($module.parameters())", with_grad($array)]
  indices:
    types: [LongTensor]
    names: "index|indices|.*_indices|ids|labels?|target|.*lengths?|offsets|batch_sizes|permutation"
  mask:
    types: [BoolTensor, ByteTensor]
    names: "mask|.*_mask|condition"
  module:
    types: [Module, T_module, module, model]
    names: "module|model|mod|m|net|network|layer|.*_layer|.*_module|.*coder|norm|parent"
    values:
      - nn.Linear($size, $size)
      - nn.Sequential(nn.Linear($size, 2), nn.ReLU())
      - nn.Conv2d($size, $size, 1)
      - nn.Sequential(nn.Conv2d(2, 2, 1), nn.BatchNorm2d(2), nn.ReLU())
      - nn.Sequential(nn.Linear(2, 2), nn.Dropout()).eval()
      - nn.Linear($size, $size, bias=False)
      - nn.Conv1d($size, $size, 1)
      - nn.ConvTranspose2d($size, $size, 1)
      - nn.BatchNorm1d($size)
      - nn.LayerNorm($size)
      - nn.Embedding(4, $size)
      - nn.LSTM($size, $size)
      - nn.ReLU()
      - nn.LazyLinear($size)
      - nn.Sequential(nn.Sequential(nn.Linear(2, 2)), nn.BatchNorm1d(2))
      - nn.BatchNorm1d($size, affine=False)
      - nn.TransformerEncoderLayer($size, 1, 4, batch_first=True)
      - nn.TransformerDecoderLayer($size, 1, 4)
      - torch.jit.script(nn.Linear(2, 2))
  parameter_name:
    names: "name|.*param_name|tensor_name"
    values: ['"weight"', '"bias"']
  state_dict:
    names: ".*state_dict|state"
    values: [$module.state_dict(), '{"weight": $array}']
  torch_dtype:
    types: [dtype]
    names: "dtype|.*_dtype"
    values: [torch.float32, torch.float64, torch.int64, torch.float16, torch.bool, torch.complex64, torch.qint8, torch.quint8]
  device:
    types: [device, Device]
    names: "device|.*_device|map_location|destination|device_type"
    values: ['"cpu"', torch.device("cpu"), '"meta"', "-1", torch.zeros(1).cuda().device]
  axis:
    names: "dim|axis|.*_axis|dim[0-9]|start_dim|end_dim"
    values: ["0", "-1", "1", "2"]
  window:
    types: [_size_1_t, _size_2_t, _size_3_t, _size_any_t, _size_2_opt_t, _size_3_opt_t, _size_any_opt_t]
    names: "kernel_size|stride|dilation|padding|output_size|output_padding|groups"
    values: ["1", "2", "(1, 1)", "0", "(2, 2)", "(1,)", "(1, 1, 1)", '"same"']
  torch_size:
    types: [Size]
    values: [torch.Size($shape)]
  reduction:
    names: "reduction"
    values: ['"mean"', '"sum"', '"none"']
  norm_order:
    names: "p|n|ord|norm_type"
    values: ["2", "1", "2.0", 'float("inf")', '"fro"']
  torch_generator:
    types: [Generator]
    names: "generator"
    values: [torch.Generator().manual_seed(0)]
  optimizer:
    types: [Optimizer]
    names: "optimizer|optim|opt"
    values:
      - torch.optim.SGD([with_grad($array)], lr=0.1, momentum=0.9)
      - torch.optim.Adam([with_grad($array)])
  dataset:
    types: [Dataset, dataset]
    names: "datasets?|data_source"
    values: [torch.utils.data.TensorDataset(torch.arange(4.0)), "list(range(6))"]
  packed:
    types: [PackedSequence]
    values:
      - nn.utils.rnn.pack_sequence([sample_tensor((2, 2)), sample_tensor((1, 2), variant=1)])
      - nn.utils.rnn.pack_sequence([sample_tensor((1, 2), variant=1), sample_tensor((2, 2))], enforce_sorted=False)
  distribution:
    types: [Distribution]
    values: ["torch.distributions.Normal(0.0, 1.0)", "torch.distributions.Categorical(torch.tensor([0.25, 0.75]))"]
  checkpoint_file:
    names: "f|file|.*_file|buffer"
    values: [saved($array), saved($module.state_dict())]
  function1:
    values: [torch.sin, "lambda x: (x**2).sum()", "lambda x: (x * 2, x.sum())", "lambda x: x.detach()"]
  function:
    values:
      - torch.sin
      - "lambda x: (x**3).sum()"
      - "lambda a, b: (a * b).sum()"
      - "lambda *xs: tuple(x * x for x in xs)"
      - "lambda *xs: sum(x.sum() for x in xs)"
      - "lambda *xs: torch.ones(1, requires_grad=True)"
      - "lambda x: x.detach()"
      - nn.Linear(2, 2)
  differentiable:
    names: "inputs|.*_inputs|args|v|outputs"
    values:
      - $array.double().requires_grad_()
      - ($array.double().requires_grad_(),)
      - ($array.double().requires_grad_(), $array.double().requires_grad_())
      - ($array, $array)

through_call:
  Module: forward

modes:
  - "with torch.no_grad(): pass"
  - "with torch.inference_mode(): pass"
  - "with torch.autocast('cpu'): pass"

actions:
  Module:
    - $self.eval()
    - $self(input_for($self))
    - $self($array)
    - $self(input_for($self)).sum().backward()
    - repr($self)
    - $self.state_dict()
    - $self.load_state_dict($self.state_dict())
    - $self.load_state_dict(dict($self.state_dict()))
    - $self.load_state_dict({}, strict=$bool)
    - $self.load_state_dict(without($self.state_dict(), $key), strict=False)
    - "$self.load_state_dict({**$self.state_dict(), $key: torch.ones(2, 2)}, strict=False)"
    - copy.deepcopy($self)
    - $self.double()
  Tensor:
    - $self.sum().backward()
  Optimizer:
    - $self.step()
    - $self.param_groups[0]["params"][0].grad.mul_(-0.5)
    - $self.load_state_dict($self.state_dict())

fixed:
  Module:
    by: with_fixed_weights
    when: "{(type(p), p.is_meta) for p in $self.parameters()} == {(nn.Parameter, False)}"

assertions:
  Tensor:
    items: $self.tolist() if $self.is_cpu and type($self) in (torch.Tensor, nn.Parameter) else None
    close: torch.testing.assert_close($self, torch.tensor($expected$dtype), $tolerance$nan)
    equal: torch.testing.assert_close($self, torch.tensor($expected$dtype))
    implied: float32 int64 bool
    tolerant: true
    also: [$self.grad]
    otherwise: [tuple($self.shape), $self.dtype]

views:
  Tensor:
    - [tuple($self.shape)]
    - [$self.dtype]
    - [$self.flatten().tolist(), $self.to_dense().flatten().tolist(), $self.dequantize().flatten().tolist()]
    - [$self.grad.flatten().tolist()]
  Size: [[tuple($self)]]
  Module:
    - [sorted($self.state_dict())]
    - [$self.weight]
  Optimizer:
    - ['$self.param_groups[0]["params"][0]']
    - ['$self.param_groups[0]["lr"]']
    - [$self.defaults]

properties:
  - name: gradient
    # A kink, chance or a step in single precision is no wrong gradient.
    given: >-
      torch.equal(($call)($self.double()), ($call)($self.double()))
      and ($call)($self.double().requires_grad_()).requires_grad
      and not any(torch.autograd.gradcheck($call, ($self.double() + torch.rand($self.shape) / 20).requires_grad_(),
      eps=1e-3, atol=1e-2, rtol=1e-2, raise_exception=False) for _ in range(3))
    check: assert torch.autograd.gradcheck($call, $self.double().requires_grad_())
    returns: Tensor

needs:
  - reason: needs CUDA
    words: cuda cudnn gpu gpus nccl nvidia rocm hip
    uses: cuda
    skip_unless: torch.cuda.is_available()
  - {reason: needs another kind of device, words: mps xpu xla hpu mtia}
  - {reason: needs several processes, words: distributed world rpc}
  - {reason: runs only under a compiler or a tracer, words: scripting tracing compiling dynamo}
