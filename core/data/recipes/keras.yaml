uses: [numpy]

imports:
  keras: import keras

setup:
  - keras.utils.set_random_seed(0)

state:
  - {name: floatx, get: keras.backend.floatx(), set: keras.backend.set_floatx($self)}
  - name: data_format
    get: keras.backend.image_data_format()
    set: keras.backend.set_image_data_format($self)

kinds:
  layer:
    types: [Layer]
    names: "layer|cell"
    values: [keras.layers.Dense($size), keras.layers.ReLU(), keras.layers.LSTMCell($size)]
  keras_model:
    types: [Model]
    names: "model"
    values: ["keras.Sequential([keras.Input((2,)), keras.layers.Dense($size)])"]
  activation:
    names: "activation|.*_activation"
    values: ['"relu"', '"softmax"', None]
  keras_initializer:
    types: [Initializer]
    names: "initializer|.*_initializer"
    values: ['"zeros"', '"ones"', keras.initializers.Constant(0.5)]
  regularizer:
    names: ".*regularizer"
    values: [keras.regularizers.L2(0.1)]
  keras_optimizer:
    types: [Optimizer]
    names: "optimizer"
    values: [keras.optimizers.SGD(0.1)]
  ndarray:
    names: "inputs|y_true|y_pred|sample_weight"

through_call:
  Layer: call

actions:
  Layer:
    - $self($array)
    - $self($array, training=True)
    - $self.get_config()
    - type($self).from_config($self.get_config())
    - $self.compute_output_shape($shape)
