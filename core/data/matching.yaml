# How the matcher reads the names of APIs and of their parameters.

# Parameters that mean the same, by role. `tensor` is any array, and `plumbing` is never given one.
roles:
  tensor: [x, y, z, a, b, x1, x2, x_1, x_2, input, inputs, input1, input2, input_x, input_tensor, other, self,
           tensor, data, array, arr, ary, m, v, value, values, features, logits, lhs, rhs, operand, matrix, A, B]
  plumbing: [out, name, device, ctx, dtype, layout, requires_grad, generator, where, like, precision, inplace]
  axis: [dim, dims, axes, dimension, dimensions]
  keepdims: [keepdim, keep_dims]
  ddof: [correction]
  shape: [size, newshape, new_shape, sizes]
  offset: [diagonal, k]
  shift: [shifts]
  repeats: [reps, multiples, repeat_times, multiple]
  prediction: [y_pred, pred, predictions]
  target: [y_true, label, labels, targets]
  epsilon: [eps]

# Values for required parameters that an operation leaves out, by role.
fillers:
  axis: "-1"
  index_dtype: "'int32'"

prefixes: [reduce_, broadcast_, elemwise_, linalg_]
suffixes: [_v2, _axis]

# A namespace of one of these families holds only that family and the ones listed, because names
# such as `square`, `mean` and `convolve` mean something else there.
closed:
  signal: [fft]
  image: []
  distance: []

# Other spellings of names, beside the aliases that operations have.
aliases:
  any: [sometrue]
  all: [alltrue]
  less: [lesser]
  less_equal: [lesser_equal]
  det: [batch_det, matrix_determinant]
  inv: [batch_inv]
  cholesky: [potrf]
  squared_difference: [squared_error, square_error_cost]
  repeat: [repeat_elements]
  maximum: [clamp_min]
  minimum: [clamp_max]
  diagonal: [extractdiag, matrix_diag_part]

# Never called: they change state, touch files, draw random numbers, or are no arithmetic.
never: ["*_", "set_*", "get_*", "is_*", "*seed*", "*rand*", "*_rng*", "enable_*", "disable_*", "use_*",
        "save*", "load*", "from*", "to_*", "*print*", "*config*", "*context*", "*_mode", "*device*",
        "*empty*", "*dropout*", "*sample*", "*grad", "*gradient_*", "gradients", "custom_*", "*compile*",
        "*shuffle", "*assert*", "*dtype*", "test", "info", "*_like_*", "no_*", "seterr*", "geterr*",
        "*_repr", "*_str", "array2string", "iinfo", "finfo", "*_type", "*_types", "can_cast", "cast", "astype",
        "uniform", "normal", "poisson", "bernoulli", "multinomial", "binomial", "rrelu", "gumbel_softmax",
        "scan", "map", "vmap", "vectorize*", "apply_*", "while_loop", "fori_loop", "switch", "jvp", "vjp",
        "associative_scan", "iterable", "assign", "typename", "einsum_path", "copyto", "genfromtxt", "*_lowrank",
        "all_*", "broadcast", "reduce", "pmean", "precision", "standard_*", "*share*_memory", "range", "view",
        "crop", "fill", "scale", "lstm", "convolution", "conv_transpose", "affine_transform", "hinge",
        "slice_inverse"]
