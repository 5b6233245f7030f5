# Losses on one sample. Probabilities keep away from 0 and 1, where each library clips in its own way.
defaults:
  family: loss
  form: whole
  smooth: true
  arguments:
    prediction: {shape: n, names: [input, y_pred, x, x0, logits]}
    target: {shape: n, names: [y_true, label, labels, x1]}

anchors:
  - &probability {shape: n, domain: "[0.01, 0.99]", names: [target, y_true, label, labels]}

mse_loss:
  accumulates: true
  aliases: [mean_squared_error, mse]
  formula: mean([(p - t)**2 for p, t in zip(prediction, target)])
l1_loss:
  accumulates: true
  aliases: [mean_absolute_error, mae]
  formula: mean([abs(p - t) for p, t in zip(prediction, target)])
huber_loss:
  accumulates: true
  aliases: [huber]
  options: {delta: [1.0, 0.5]}
  formula: mean([huber(p - t, delta) for p, t in zip(prediction, target)])
smooth_l1_loss:
  accumulates: true
  formula: mean([huber(p - t, 1) for p, t in zip(prediction, target)])
log_cosh:
  formula: mean([log1p(2 * sinh((p - t) / 2)**2) for p, t in zip(prediction, target)])
soft_margin_loss:
  formula: mean([softplus(-p * t) for p, t in zip(prediction, target)])
binary_cross_entropy:
  arguments:
    prediction: {shape: n, domain: "[0.01, 0.99]", names: [input, y_pred, output, logits]}
    target: *probability
  formula: -mean([t * log(p) + (1 - t) * log1p(-p) for p, t in zip(prediction, target)])
  variants:
    one loss for each element: "[-t * log(p) - (1 - t) * log1p(-p) for p, t in zip(prediction, target)]"
binary_cross_entropy_with_logits:
  aliases: [sigmoid_cross_entropy_with_logits]
  arguments:
    prediction: {shape: n, names: [input, logit, logits]}
    target: *probability
  formula: mean([softplus(p) - p * t for p, t in zip(prediction, target)])
  variants:
    one loss for each element: "[softplus(p) - p * t for p, t in zip(prediction, target)]"
cosine_similarity:
  arguments: {a: {shape: "1n", names: [x1, y_true]}, b: {shape: "1n", names: [x2, y_pred]}}
  smooth: false
  where: min(length(a[0]), length(b[0])) > 0.01
  formula: dot(a[0], b[0]) / length(a[0]) / length(b[0])
  variants: {negated: "-dot(a[0], b[0]) / length(a[0]) / length(b[0])"}
