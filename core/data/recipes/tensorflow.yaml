uses: [numpy]

imports:
  tf: import tensorflow as tf
  eager_context: from tensorflow.python.eager import context as eager_context

helpers:
  checkpoint_in: |
    def checkpoint_in(folder):
        checkpoint = tf.train.Checkpoint(weight=tf.Variable([1.0, 2.0]))
        tf.train.CheckpointManager(checkpoint, folder, max_to_keep=2).save()
        return folder
  small_graph: |
    def small_graph():
        with tf.Graph().as_default() as graph:
            tf.add(tf.constant(1.0, name="a"), tf.constant(2.0, name="b"), name="c")
        return graph
  gradient_of: |
    def gradient_of(function, x):
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = function(x)
        return tape.gradient(y, x)
  Scaler: |
    class Scaler(tf.Module):
        def __init__(self):
            self.factor = tf.Variable(2.0)

        @tf.function(input_signature=[tf.TensorSpec([None], tf.float32)])
        def __call__(self, x):
            return x * self.factor

# With tracebacks whole, the search can tell who raised an error.
once:
  - tf.debugging.disable_traceback_filtering()

setup:
  - tf.random.set_seed(0)

state:
  - {get: tf.executing_eagerly()}
  - name: functions_eager
    get: tf.config.functions_run_eagerly()
    set: tf.config.run_functions_eagerly($self)
  - name: summary_step
    get: tf.summary.experimental.get_step()
    set: tf.summary.experimental.set_step($self)
  - {get: len(eager_context.context().op_callbacks)}
  - {get: eager_context.context().device_name}
  - {get: eager_context.context().scope_name}
  - {get: id(eager_context.context())}
  - {get: eager_context.context().is_async()}
  - {get: tf.compat.v1.get_default_session() is None}
  - {get: tf.compat.v1.control_flow_v2_enabled()}
  - {get: "type(tf.TensorShape([1])[0])"}
  - {get: tf.Tensor._USE_EQUALITY}

arrays:
  tensor:
    types: [Tensor, tensor, tensors, Tensors, EagerTensor, TensorLike]
    names: "[abxyzt]|inputs?|.*tensors?|input_.*|values?|data|features|logits|predictions|weights?|params|images?|filters?|.*grads?|matrix|rhs|signals?|elems|updates|mean|variance"
    literal: tf.constant({values}{dtype})
    signed: tf.constant(sample_array({shape}{variant}), tf.{name})
    unit: tf.constant(sample_array({shape}, 0, 1{variant}), tf.{name})
    integers: tf.cast(sample_array({shape}{variant}) > 0, tf.{name})
    ones: tf.ones({shape}{dtype})
    zeros: tf.zeros({shape}{dtype})
    dtype: ", dtype=tf.%"
    implied: float32 int32 bool string

kinds:
  tensor:
    values:
      - tf.Variable($array)
      - tf.compat.v1.placeholder_with_default($array, None)
      - $ragged
      - $sparse
      - $ndarray
      - "[[1.0, 2.0], [3.0, 4.0]]"
      - "[1, 0]"
      - tf.IndexedSlices(tf.constant([[1.0, 2.0]]), tf.constant([0]), tf.constant([2, 2]))
      - tf.compat.v1.placeholder_with_default(tf.ones([2, 2]), [None, None])
  variable:
    types: [Variable, ResourceVariable, BaseResourceVariable, variable]
    names: "var|variable|ref|v"
    values: [tf.Variable($array), "tf.Variable(1)"]
  resource:
    types: [resource]
    values:
      - tf.Variable($array).handle
      - tf.queue.FIFOQueue(4, [tf.float32]).queue_ref
  ragged:
    types: [RaggedTensor, ragged, Ragged, RaggedOrDense]
    names: "rt|rt_.*|ragged.*"
    values:
      - tf.ragged.constant([[1.0, 2.0], [3.0]])
      - tf.ragged.constant([[1, 0], [], [1]])
      - tf.ragged.constant([[[1, 2], [3]], [[4]]])
      - tf.ragged.constant([["a b", "c"], ["d"]])
      - tf.ragged.constant([[True, False], [True]])
      - tf.ragged.constant([[[1.0, 2.0]], [[3.0, 4.0], [5.0, 6.0]]], ragged_rank=1)
  sparse:
    types: [SparseTensor, sparse]
    names: "sp|sp_.*|sparse.*|st"
    values:
      - tf.sparse.from_dense([[1.0, 0.0], [0.0, 2.0]])
      - tf.sparse.from_dense([[1, 0], [0, 1]])
      - tf.SparseTensor([[0, 0], [1, 1]], tf.constant([0, 1], tf.int64), [2, 2])
      - tf.SparseTensor([[0, 0]], ["a"], [2, 2])
      - tf.sparse.from_dense([1.0, 0.0, 2.0])
  tf_dtype:
    types: [DType, dtype, DTypes, dtypes]
    names: "dtype|.*_dtype|.*_type|T|T[a-z]+|out_idx"
    values: [tf.float32, tf.int32, tf.int64, tf.float64, tf.string, tf.bool, tf.complex64, tf.float16, tf.uint8]
  tensor_shape:
    types: [TensorShape]
    names: "shape|.*_shape"
    values: [tf.TensorShape($shape), "tf.TensorShape([None, $size])", tf.TensorShape(None), tf.constant($shape)]
  spec:
    types: [TensorSpec, TypeSpec]
    names: "spec|.*_spec|.*signature"
    values: ["tf.TensorSpec([None], tf.float32)", "[tf.TensorSpec($shape)]", "tf.RaggedTensorSpec([None, None])"]
  steps:
    names: "strides|ksizes?|rates|dilations|window_shape|dilation_rate|multiples|block_shape"
  padding:
    names: "padding"
    values: ['"SAME"', '"VALID"', "[[0, 0], [1, 1], [1, 1], [0, 0]]"]
  paddings:
    names: "paddings|crops"
    values: ["[[0, 0], [0, 0]]", "[[1, 1]]", "[[1, 1], [0, 2]]"]
  data_format:
    names: "data_format"
    values: ['"NHWC"', '"NCHW"', '"NWC"', '"NDHWC"']
  seed_pair:
    names: "seed"
    values: ["[1, 2]", "1"]
  image:
    names: "images?|img[0-9]?"
    values:
      - tf.constant(sample_array((4, 4, 3), 0, 1), tf.float32)
      - tf.constant(sample_array((1, 4, 4, 3), 0, 1), tf.float32)
      - tf.ones([4, 4, 1], tf.uint8)
  boxes:
    names: "boxes|bounding_boxes"
    values: ["tf.constant([[0.0, 0.0, 0.5, 0.5], [0.25, 0.25, 1.0, 1.0]])", "tf.constant([[[0.0, 0.0, 0.5, 0.5]]])"]
  dataset:
    types: [Dataset, DatasetV2, dataset, datasets]
    names: "ds|datasets?|.*_datasets?"
    values:
      - tf.data.Dataset.range(4)
      - tf.data.Dataset.from_tensor_slices([[1.0, 2.0], [3.0, 4.0]])
      - 'tf.data.Dataset.from_tensor_slices({"a": [1, 2]})'
      - tf.data.Dataset.from_tensor_slices(([1, 2], ["a", "b"]))
      - tf.data.Dataset.from_tensors($serialized)
      - tf.data.Dataset.from_tensors($array)
  graph:
    types: [Graph]
    names: "g|graph"
    values: [tf.Graph(), small_graph(), tf.compat.v1.get_default_graph()]
  graph_def:
    types: [GraphDef]
    names: ".*graph_def"
    values: [small_graph().as_graph_def()]
  operation:
    types: [Operation]
    names: "op|operation"
    values: ['small_graph().get_operation_by_name("c")', 'small_graph().get_tensor_by_name("c:0")']
  session:
    types: [Session]
    names: "sess|session"
    values: [tf.compat.v1.Session(graph=small_graph())]
  execution_context:
    names: "ctx"
    values: [eager_context.context()]
  op_name:
    names: "name"
    values: [None, '"op"']
  device:
    names: "device|.*_device|device_name|device_type"
    values: ['"/cpu:0"', '"CPU"', 'tf.config.list_physical_devices("CPU")[0]']
  trackable:
    types: [Trackable, Module, AutoTrackable]
    names: "obj|root|trackable|model|module"
    values: [Scaler(), tf.train.Checkpoint(v=tf.Variable(1.0))]
  checkpoint:
    types: [Checkpoint]
    names: "checkpoint"
    values: [tf.train.Checkpoint(v=tf.Variable(1.0))]
  checkpoint_path:
    names: "ckpt.*|checkpoint_.*|save_dir|save_path|.*checkpoint_path"
    values: ['checkpoint_in("saved")', 'checkpoint_in("saved") + "/ckpt-1"']
  serialized:
    names: "serialized.*|records"
    values:
      - "[tf.train.Example().SerializeToString()]"
      - tf.train.Example().SerializeToString()
  feature_spec:
    names: ".*features"
    values:
      - '{"a": tf.io.FixedLenFeature([], tf.int64, 0)}'
      - '{"a": tf.io.VarLenFeature(tf.float32)}'
      - '{"a": tf.io.RaggedFeature(tf.int64)}'
      - '{"a": tf.io.FixedLenSequenceFeature([], tf.int64, True)}'
      - '{"a": $array}'
  initializer:
    names: "initializer|.*_initializer"
    values: [tf.zeros_initializer(), tf.constant_initializer(1.0)]
  tf_function:
    types: [Function, ConcreteFunction]
    values: ["tf.function(lambda x: x * 2)", "tf.function(lambda x: x + 1).get_concrete_function(tf.TensorSpec([]))"]
  function0:
    values: ["lambda: tf.constant(1.0)", "lambda: (tf.constant(1), tf.constant(2.0))"]
  function1:
    values: [tf.square, tf.reduce_sum, "lambda x: x < 3", "lambda x: x + 1", "lambda x: tf.data.Dataset.from_tensors(x)"]
  function:
    values: [tf.square, "lambda x: x < 3", "lambda x: x + 1", "lambda: tf.constant(1.0)", "tf.function(lambda x: x * 2)", "lambda x: (x * 2, lambda dy: dy)"]

through_call:
  Layer: call

modes:
  - "with tf.Graph().as_default(): pass"
  - "with tf.Graph().as_default(): pass"
  - "with tf.GradientTape(): pass"
  - 'with tf.summary.create_file_writer("logs").as_default(step=1): pass'
  - 'with tf.name_scope("outer"): pass'

actions:
  function:
    - $dataset.apply($self)
    - tf.function($self)($array)
    - gradient_of($self, $array)
  Function: [$self($array), $self(), $self.get_concrete_function($array)]
  DatasetV2: ["list($self.take(3).as_numpy_iterator())"]

assertions:
  EagerTensor:
    items: $self.numpy().tolist() if $self.ndim and $self.dtype.name != "bfloat16" else None
    close: np.testing.assert_allclose($self, $expected, $tolerance)
    equal: np.testing.assert_array_equal($self, $expected)
    typed: [$self.dtype]
    otherwise: [$self.shape.as_list(), $self.dtype]

views:
  EagerTensor:
    - [$self.shape.as_list()]
    - [$self.dtype]
    - [$self.numpy().ravel().tolist()]
  Tensor: [[$self.shape.as_list(), $self.shape.rank], [$self.dtype], [$self.op.type]]
  BaseResourceVariable: [[$self.shape.as_list()], [$self.dtype], [$self.numpy().ravel().tolist()]]
  RaggedTensor: [[$self.to_list(), $self.shape.as_list()], [$self.dtype]]
  SparseTensor: [[$self.shape.as_list()], [$self.indices.numpy().tolist()], [$self.values.numpy().tolist(), $self.dtype]]
  TensorShape: [[$self.as_list(), $self.rank]]
  DType: [[$self.name]]
  Operation: [[$self.type]]
  DatasetV2: [[str($self.element_spec)]]

needs:
  - {reason: needs a GPU, words: gpu gpus cuda rocm}
  - {reason: needs a TPU or XLA, words: tpu xla}
  - {reason: needs a cluster, words: cluster replica strategy remote}
