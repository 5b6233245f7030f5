# Process-wide state that a delivered test must leave as it found it. Each value is read before and
# after every test, if its module has been imported.
- {name: the working folder, module: os, value: os.getcwd()}
- {name: the recursion limit, module: sys, value: sys.getrecursionlimit()}
- {name: the decimal precision, module: decimal, value: decimal.getcontext().prec}
- {name: the decimal rounding, module: decimal, value: decimal.getcontext().rounding}
- {name: NumPy's error handling, module: numpy, value: numpy.geterr()}
- {name: torch's default dtype, module: torch, value: torch.get_default_dtype()}
- {name: torch's grad mode, module: torch, value: torch.is_grad_enabled()}
- {name: torch's anomaly mode, module: torch, value: torch.is_anomaly_enabled()}
- name: torch's deterministic mode
  module: torch
  value: torch.are_deterministic_algorithms_enabled()
- {name: JAX's 64-bit mode, module: jax, value: jax.config.jax_enable_x64}
- name: TensorFlow's eager functions
  module: tensorflow
  value: tensorflow.config.functions_run_eagerly()
