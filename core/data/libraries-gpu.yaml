# On a machine with a GPU, these join the libraries of libraries.yaml. Each `setup` fails where the
# library was built without the device, and turns off TF32, which rounds float32 on purpose.
torch-cuda:
  like: torch
  gpu: true
  setup: |
    import torch

    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = False
    torch.zeros(1, device="cuda")
    torch.set_default_device("cuda")
  tensor: return torch.as_tensor(values, dtype=getattr(torch, dtype), device="cuda")

jax-cuda:
  like: jax
  gpu: true
  variables: {JAX_PLATFORMS: cuda}
  setup: |
    import jax
    import numpy as np

    jax.config.update("jax_enable_x64", True)
    jax.config.update("jax_default_matmul_precision", "highest")
    jax.devices("gpu")

tensorflow-cuda:
  like: tensorflow
  gpu: true
  variables: {TF_FORCE_GPU_ALLOW_GROWTH: "true"}
  setup: |
    import numpy as np
    import tensorflow

    tensorflow.config.experimental.enable_tensor_float_32_execution(False)
    assert tensorflow.config.list_physical_devices("GPU"), "this build sees no GPU"

paddle-cuda:
  like: paddle
  gpu: true
  variables: {NVIDIA_TF32_OVERRIDE: "0"}
  setup: |
    import numpy as np
    import paddle

    paddle.disable_signal_handler()
    paddle.set_device("gpu")
