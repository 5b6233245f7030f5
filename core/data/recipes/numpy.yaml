imports:
  np: import numpy as np

helpers:
  sample_array: |
    def sample_array(shape, low=-2, high=2, variant=0, dtype="float64"):
        """Make distinct values that look random, and need no generator."""
        steps = np.arange(math.prod(shape)) + 1.0 + 100 * variant
        return (low + (high - low) * (steps**2 * 0.6180339 % 1)).reshape(shape).astype(dtype)

setup:
  - np.random.seed(0)

state:
  - {name: errors, get: np.geterr(), set: np.seterr(**$self)}
  - {name: print_options, get: np.get_printoptions(), set: np.set_printoptions(**$self)}

arrays:
  ndarray:
    types: [ndarray, array, Array, array_like, ArrayLike, NDArray, arrays, matrix]
    names: "[abxyuvw]|arr|ary|array|.*_array|data|values|matrix|mat|m|points|samples?|weights?|image|img|signal|input"
    literal: np.array({values}{dtype})
    signed: sample_array({shape}{variant}{dtype})
    unit: sample_array({shape}, 0, 1{variant}{dtype})
    integers: (sample_array({shape}{variant}) > 0).astype("{name}")
    ones: np.ones({shape}{dtype})
    zeros: np.zeros({shape}{dtype})
    dtype: ', dtype="%"'
    implied: float64 int64 bool string

kinds:
  ndarray:
    values:
      - np.arange(6).reshape(2, 3)
      - np.linspace(0, 1, 5)
      - np.eye($size)
      - np.float32(1.5)
      - np.int64($int)
      - np.ma.masked_array([1.0, 2.0, 3.0], mask=[False, True, False])
      - np.array([1.0, np.nan, 3.0])
      - np.array([(1, 2.0)], dtype=[("a", "i4"), ("b", "f8")])
      - np.array([1, "a"], dtype=object)
  numpy_dtype:
    types: [dtype, DTypeLike]
    names: "dtype|.*_dtype"
    values: [np.float64, np.float32, np.int64, np.dtype("int32"), np.complex128, bool, np.uint8]
  axis:
    names: "axis|dim|.*_axis|axis[0-9]|dimension"
    values: ["0", "-1", "1", "(0, 1)", "2"]
  axes:
    names: "axes|dims|perm"
    values: ["[0]", "[1, 0]", "(0, 1)", "[-1]"]
  indices:
    names: "ind|indices|idx|ids|.*_ids|.*_indices|labels?|targets?|.*lengths?|.*splits|segment_ids|classes|offsets|perm"
  mask:
    names: "mask|.*_mask|condition|cond|where"
  numpy_generator:
    types: [Generator, RandomState]
    names: "rng|random_state|generator"
    values: [np.random.default_rng(0), np.random.RandomState(0), "0"]

assertions:
  ndarray:
    items: $self.tolist() if $self.ndim else None
    close: np.testing.assert_allclose($self, $expected, $tolerance)
    equal: np.testing.assert_array_equal($self, $expected)
    implied: float64 bool
    typed: [$self.dtype.name]
    otherwise: [$self.shape, $self.dtype.name]

views:
  ndarray:
    - [$self.shape]
    - [$self.dtype.name]
    - [$self.ravel().tolist()]
  generic: [[$self.item()]]
