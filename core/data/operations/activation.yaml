# Activation functions. Where libraries choose different constants, each choice is a variant.
defaults: {family: nn, arguments: {x: {names: [features]}}, smooth: true}

anchors:
  - &threes {x: {points: [-3, -2.5, 2.5, 3]}}
  - &halves {x: {points: [-0.5, 0.5]}}
  - &alpha {alpha: {values: [1.0, 0.5]}}
  - &lambd {lambd: {values: [0.5, 0.25], names: [threshold]}}
  - &axis {axis: [-1, 0]}

sigmoid: {aliases: [expit, logistic], dtypes: [float, complex], formula: 1 / (1 + exp(-x))}
log_sigmoid: {aliases: [log_expit], formula: -softplus(-x)}
softplus: {arguments: {x: {points: [20]}}, formula: softplus(x)}
softsign: {formula: x / (1 + abs(x))}
relu: {formula: "max(x, 0)"}
relu6: {arguments: {x: {points: [6]}}, formula: "min(max(x, 0), 6)"}
leaky_relu:
  options: {negative_slope: {values: [0.2, 0.01], names: [alpha, slope]}}
  formula: x if x > 0 else negative_slope * x
elu: {options: *alpha, formula: x if x > 0 else alpha * expm1(x)}
celu: {options: *alpha, formula: x if x > 0 else alpha * expm1(x / alpha)}
selu:
  formula: >-
    mpf("1.0507009873554804934193349852946")
    * (x if x > 0 else mpf("1.6732632423543772848170429916717") * expm1(x))
gelu:
  formula: x * ndtr(x)
  variants: {tanh approximation: x / (1 + exp(-sqrt(8 / pi) * (x + mpf("0.044715") * x**3)))}
silu: {aliases: [swish], formula: x / (1 + exp(-x))}
mish: {formula: x * tanh(softplus(x))}
hardsigmoid:
  arguments: *threes
  aliases: [hsigmoid]
  formula: min(max(x + 3, 0), 6) / mpf(6)
  variants: {slope 0.2: "min(max(x / 5 + 0.5, 0), 1)"}
hardswish: {arguments: *threes, aliases: [hard_silu, hswish], formula: "x * min(max(x + 3, 0), 6) / 6"}
hardtanh: {formula: "min(max(x, -1), 1)"}
tanhshrink: {formula: x - tanh(x)}
hardshrink: {arguments: *halves, options: *lambd, formula: x if abs(x) > lambd else 0}
softshrink: {arguments: *halves, options: *lambd, formula: "sign(x) * max(abs(x) - lambd, 0)"}
squareplus: {formula: (x + sqrt(x * x + 4)) / 2 if x > 0 else 2 / (sqrt(x * x + 4) - x)}
sparse_plus: {formula: 0 if x <= -1 else x if x >= 1 else (x + 1)**2 / 4}
sparse_sigmoid: {formula: "min(max(x + 1, 0), 2) / mpf(2)"}
log1mexp: {arguments: {x: "(0, inf)"}, formula: log1p(-exp(-x)) if x > 1 else log(-expm1(-x))}

# The sum of a softmax is constant, so its derivative says nothing.
softmax:
  form: lanes
  arguments: {x: {names: [logits]}}
  options: *axis
  smooth: false
  formula: "[exp(v) for v in log_softmax(x)]"
softmin: {form: lanes, options: *axis, smooth: false, formula: "[exp(v) for v in log_softmax([-v for v in x])]"}
log_softmax:
  form: lanes
  arguments: {x: {names: [logits]}}
  options: *axis
  smooth: false
  normwise: true
  formula: log_softmax(x)
# Libraries put a floor of their own under the norm.
l2_normalize:
  form: lanes
  options: *axis
  smooth: false
  aliases: [functional.normalize, ops.normalize]
  where: length(x) > 0.01
  formula: "[v / length(x) for v in x]"
glu:
  form: whole
  arguments: {x: {shape: "4"}}
  smooth: false
  formula: "[x[i] / (1 + exp(-x[i + 2])) for i in range(2)]"
