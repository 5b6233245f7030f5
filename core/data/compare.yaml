# What `tenon compare` knows of Python's libraries (docs/compare.md).

# Cases and scripts may use these, as they do a recipe's helpers.
helpers:
  agrees: |
    def agrees(got, expected, rel=0.0, margin=0.0):
        """As ==, with room for rounding, and with NaN equal to NaN."""
        if isinstance(expected, dict):
            return got.keys() == expected.keys() and all(
                agrees(got[key], expected[key], rel, margin) for key in expected
            )
        if isinstance(expected, (list, tuple)):
            return len(got) == len(expected) and all(
                agrees(a, b, rel, margin) for a, b in zip(got, expected)
            )
        if isinstance(expected, (float, complex)) and expected != expected:
            return got != got
        if isinstance(expected, (float, complex)):
            return cmath.isclose(got, expected, rel_tol=rel, abs_tol=margin)
        return got == expected
  drained: |
    def drained(items):
        """The first items, and then the name of any exception."""
        found = []
        try:
            found.extend(itertools.islice(items, 100))
        except Exception as error:
            found.append(type(error).__name__)
        return found
  awaited: |
    def awaited(coroutine):
        try:
            return asyncio.run(coroutine)
        except Exception as error:
            return type(error).__name__
  shares_memory: |
    def shares_memory(result, given):
        if hasattr(result, "data_ptr") and hasattr(given, "data_ptr"):
            return result.numel() > 0 and result.is_set_to(given) or (
                result.numel() > 0 and result._base is not None
                and (result._base is given or result._base is given._base)
            )
        if hasattr(result, "__array_interface__") and hasattr(given, "__array_interface__"):
            return bool(sys.modules["numpy"].may_share_memory(result, given))
        return result is given and isinstance(given, (list, dict, set, bytearray))
  gradients: |
    def gradients(result, *sources):
        """Of a weighted sum of the result. A module's are summed up in one number."""
        outputs = result if isinstance(result, (tuple, list)) else [result]
        total = sum(
            (t * torch.arange(t.numel(), device=t.device).cos().reshape(t.shape).to(t.dtype)).sum()
            for t in outputs
            if torch.is_tensor(t) and t.requires_grad
        )
        found = []
        for source in sources:
            leaves = [source] if torch.is_tensor(source) else source.parameters()
            leaves = [leaf for leaf in leaves if leaf.requires_grad]
            slopes = [None] * len(leaves)
            try:
                if leaves and torch.is_tensor(total):
                    slopes = torch.autograd.grad(total, leaves, retain_graph=True, allow_unused=True)
            except Exception as error:
                return type(error).__name__
            pairs = [(p * 0 if s is None else s, p) for s, p in zip(slopes, leaves)]
            if torch.is_tensor(source):
                found.append(pairs[0][0].detach())
            else:
                found.append(sum((s * (s + p)).sum().detach() for s, p in pairs) + torch.zeros(()))
        return found
  same_weights: |
    def same_weights(module, by_name):
        """Weights that depend on their names or their order, and not on how they were drawn."""
        used = collections.Counter()
        for name, weight in module.named_parameters():
            if not weight.is_floating_point() or torch.nn.parameter.is_lazy(weight):
                continue
            key = name if by_name else str(weight.shape[1:])
            places = torch.arange(weight.numel(), device="cpu") + used[key]
            used[key] += weight.numel()
            noise = (places.double() * 12.9898 + zlib.crc32(key.encode()) % 997).sin() * 43758.5453 % 1
            noise = noise.reshape(weight.shape).to(weight.device, weight.dtype)
            start = weight.detach().flatten()[:1].sum()
            if bool((weight == start).all()) and float(start) * 1024 % 1 == 0:  # not drawn
                weight.data += noise / 4
            else:
                weight.data = (2 * noise - 1) / max(math.prod(weight.shape[1:]), 1) ** 0.5
        return module
  mark_new_memory: |
    def mark_new_memory(mark):
        """Fills what `empty` gives, so that reading it before writing it shows."""
        def marking(make):
            def marked(*args, **kwargs):
                made = make(*args, **kwargs)
                with contextlib.suppress(Exception):
                    (made.detach() if hasattr(made, "detach") else made)[...] = mark
                return made
            marked.make = make
            return marked
        tensors = getattr(sys.modules.get("torch"), "Tensor", None)
        for home in (sys.modules.get("numpy"), sys.modules.get("torch"), tensors):
            for name in ("empty", "empty_like", "new_empty"):
                if hasattr(home, name):
                    make = getattr(home, name)
                    setattr(home, name, marking(getattr(make, "make", make)))
  with_nan: |
    def with_nan(values, place):
        values[tuple(place % size for size in values.shape)] = float("nan")
        return values

# These replace a recipe's views of the same type.
views:
  Tensor:
    - [tuple($self.shape), $self.shape.as_list()]
    - [str($self.dtype)]
    - [$self.flatten().tolist(), $self.to_dense().flatten().tolist(), $self.dequantize().flatten().tolist()]
  DataFrame: [[list($self.columns)], [list($self.index)], ["[str(t) for t in $self.dtypes]"], [$self.values.tolist()]]
  Series: [[list($self.index)], [str($self.dtype)], [$self.tolist()]]
  spmatrix: [[$self.toarray()]]
  sparray: [[$self.toarray()]]
  Decimal: [[str($self.normalize())]]
  Match: [[$self.span()], [$self.groups()]]
  Generator: []
  RandomState: []

# Harder forms of an input array, by the name of its maker in the recipes.
variants:
  floats:
    - ($self * 100)
    - ($self * 10000)
    - ($self * 0.0001)
    - ($self * 1e-08)
    - ($self + 1000)
    - ($self - 1000)
    - ($self + 10)
    - ($self * 5)
    - (-abs($self))
    - abs($self)
  ndarray:
    floats:
      - ($self + 100000000)
      - np.round($self)
      - np.sort($self)
      - np.random.randint(0, 256, np.shape($self)).astype("uint8")
      - np.random.randint(-9, 10, np.shape($self))
      - with_nan($self, -1)
      - with_nan($self, 0)
      - np.random.standard_normal(np.shape($self)).astype("$dtype")
    integers:
      - np.random.randint(0, 5, np.shape($self)).astype("$dtype")
      - np.random.randint(0, 256, np.shape($self)).astype("$dtype")
      - np.random.randint(-9, 10, np.shape($self)).astype("$dtype")
    layouts:
      - np.asfortranarray($self)
      - np.repeat($self, 2, -1)[..., ::2]
      - np.repeat($self, 2, 0)[::2]
      - $self[::-1]
  tensor:
    floats:
      - torch.round($self)
      - with_nan($self, -1)
      - with_nan($self, 0)
      - torch.randn_like($self)
      - torch.randint(-9, 10, $self.shape)
      - $self.requires_grad_()
      - $self.requires_grad_()
      - $self.requires_grad_()
    integers:
      - torch.randint_like($self, 0, 5)
      - torch.randint_like($self, 0, 256)
      - torch.randint_like($self, -9, 10)
    layouts:
      - $self.transpose(0, -1).contiguous().transpose(0, -1)
      - $self.repeat_interleave(2, -1)[..., ::2]
      - $self.repeat_interleave(2, 0)[::2]

# An array of one of these dtypes or kinds counts only if the code has one of the words.
rare_dtypes:
  float16: float16 half fp16 autocast float32 fp32 .float()
  bfloat16: bfloat16 bf16 autocast float32 fp32 .float()
  complex64: complex conj .imag
  complex128: complex conj .imag
  bool: mask bool_ torch.bool logical_ dtype=bool astype(bool)
  str: str_ np.char
  object: dtype=object astype(object)
  void: dtype.names
  masked: np.ma. numpy.ma MaskedArray
  sparse: sparse
  meta: is_meta "meta" 'meta'
  nested: is_nested torch.nested
  qint: quantize
  quint: quantize

# That small integers no longer overflow counts only if the code has one of these words.
small_integers: int8 int16 overflow

# Where nothing says what a parameter takes, and the old code takes the type on the right as readily,
# a difference on the type on the left alone does not count.
stand_ins:
  dict: list
  set: list
  frozenset: list
  bytes: str
  bytearray: str
  memoryview: str
  bool: int
  complex: float
  Decimal: float
  Fraction: float

# An edit that takes one of these words away may narrow the types that a function accepts.
converts: asarray asanyarray as_tensor atleast_1d atleast_2d isinstance is_None

# Code with one of these words is compiled on its first call, which takes long.
compiles: torch.compile( @torch.compile triton numba load_inline
# With one of these, tensors are made on the GPU, if there is one.
needs_gpu: triton is_cuda __global__
on_gpu: torch.cuda.is_available() and torch.set_default_device("cuda")
