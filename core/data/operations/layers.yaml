# Layers of neural networks. Channels come first here; calls turn them for libraries that want them last.
defaults: {family: nn, form: whole, normwise: true, dtypes: [float32, float64, float16], arguments: {x: {shape: mn}}}

conv1d:
  aliases: [convolution_1d]
  arguments: {x: {shape: 2kN}, w: {shape: mk3}}
  call:
    tensorflow.*: "tensorflow.experimental.numpy.moveaxis($(tensorflow.experimental.numpy.moveaxis(x, 1, -1), tensorflow.transpose(w, [2, 1, 0]), 1, 'VALID'), -1, 1)"
    any: "$(x, w)"
conv_transpose1d:
  aliases: [conv1d_transpose, deconvolution_1d]
  arguments: {x: {shape: 2kN}, w: {shape: km3}}
  call:
    tensorflow.*: "tensorflow.experimental.numpy.moveaxis($(tensorflow.experimental.numpy.moveaxis(x, 1, -1), tensorflow.transpose(w, [2, 1, 0]), [2, *(size + 2 for size in x.shape[2:]), w.shape[1]], 1, 'VALID'), -1, 1)"
    any: "$(x, w)"
avg_pool1d:
  aliases: [average_pooling_1d]
  arguments: {x: {shape: 2kN}}
  call:
    tensorflow.*: "tensorflow.experimental.numpy.moveaxis($(tensorflow.experimental.numpy.moveaxis(x, 1, -1), 2, 2, 'VALID'), -1, 1)"
    any: "$(x, 2, 2)"
adaptive_avg_pool1d:
  arguments: {x: {shape: 2kN}}
  call:
    any: ["$(x, 2)", "$(x, (2,))"]
max_pool1d:
  aliases: [max_pooling_1d]
  arguments: {x: {shape: 2kN}}
  call:
    tensorflow.*: "tensorflow.experimental.numpy.moveaxis($(tensorflow.experimental.numpy.moveaxis(x, 1, -1), 2, 2, 'VALID'), -1, 1)"
    chainer.*: "$(x, 2, 2, cover_all=False)"
    any: "$(x, 2, 2)"
adaptive_max_pool1d:
  arguments: {x: {shape: 2kN}}
  call:
    any: ["$(x, 2)", "$(x, (2,))"]
lp_pool1d: {arguments: {x: {shape: 2kN}}, call: "$(x, 2.0, 2, 2)"}
max_unpool1d:
  arguments: {x: {shape: 2k4}}
  call:
    torch.*: "$(*torch.nn.functional.max_pool1d(x, 2, return_indices=True), 2)"
    paddle.*: "$(*paddle.nn.functional.max_pool1d(x, 2, return_mask=True), 2)"

conv2d:
  aliases: [convolution_2d]
  arguments: {x: {shape: 2kHW}, w: {shape: mk33}}
  call:
    tensorflow.*: "tensorflow.experimental.numpy.moveaxis($(tensorflow.experimental.numpy.moveaxis(x, 1, -1), tensorflow.transpose(w, [2, 3, 1, 0]), 1, 'VALID'), -1, 1)"
    keras.ops.conv: "keras.ops.moveaxis($(keras.ops.moveaxis(x, 1, -1), tensorflow.transpose(w, [2, 3, 1, 0])), -1, 1)"
    jax.lax.conv: "$(x, w, (1, 1), 'VALID')"
    mxnet.ndarray.Convolution: "$(x, w, kernel=(3, 3), num_filter=w.shape[0], no_bias=True)"
    any: "$(x, w)"
conv_transpose2d:
  aliases: [conv2d_transpose, deconvolution_2d]
  arguments: {x: {shape: 2kHW}, w: {shape: km33}}
  call:
    tensorflow.*: "tensorflow.experimental.numpy.moveaxis($(tensorflow.experimental.numpy.moveaxis(x, 1, -1), tensorflow.transpose(w, [2, 3, 1, 0]), [2, *(size + 2 for size in x.shape[2:]), w.shape[1]], 1, 'VALID'), -1, 1)"
    keras.ops.conv_transpose: "keras.ops.moveaxis($(keras.ops.moveaxis(x, 1, -1), tensorflow.transpose(w, [2, 3, 1, 0])), -1, 1)"
    any: "$(x, w)"
avg_pool2d:
  aliases: [average_pooling_2d]
  arguments: {x: {shape: 2kHW}}
  call:
    tensorflow.*: "tensorflow.experimental.numpy.moveaxis($(tensorflow.experimental.numpy.moveaxis(x, 1, -1), 2, 2, 'VALID'), -1, 1)"
    keras.ops.average_pool: "$(x, 2, 2, data_format='channels_first')"
    any: "$(x, 2, 2)"
adaptive_avg_pool2d:
  arguments: {x: {shape: 2kHW}}
  call:
    keras.ops.adaptive_average_pool: "$(x, 2, data_format='channels_first')"
    any: ["$(x, 2)", "$(x, (2, 2))"]
max_pool2d:
  aliases: [max_pooling_2d]
  arguments: {x: {shape: 2kHW}}
  call:
    tensorflow.*: "tensorflow.experimental.numpy.moveaxis($(tensorflow.experimental.numpy.moveaxis(x, 1, -1), 2, 2, 'VALID'), -1, 1)"
    keras.ops.max_pool: "$(x, 2, 2, data_format='channels_first')"
    chainer.*: "$(x, 2, 2, cover_all=False)"
    any: "$(x, 2, 2)"
adaptive_max_pool2d:
  arguments: {x: {shape: 2kHW}}
  call:
    keras.ops.adaptive_max_pool: "$(x, 2, data_format='channels_first')"
    any: ["$(x, 2)", "$(x, (2, 2))"]
lp_pool2d: {arguments: {x: {shape: 2kHW}}, call: "$(x, 2.0, 2, 2)"}
max_unpool2d:
  arguments: {x: {shape: 2k44}}
  call:
    torch.*: "$(*torch.nn.functional.max_pool2d(x, 2, return_indices=True), 2)"
    paddle.*: "$(*paddle.nn.functional.max_pool2d(x, 2, return_mask=True), 2)"

conv3d:
  aliases: [convolution_3d]
  arguments: {x: {shape: 2k456}, w: {shape: mk333}}
  call:
    tensorflow.*: "tensorflow.experimental.numpy.moveaxis($(tensorflow.experimental.numpy.moveaxis(x, 1, -1), tensorflow.transpose(w, [2, 3, 4, 1, 0]), [1, 1, 1, 1, 1], 'VALID'), -1, 1)"
    any: "$(x, w)"
conv_transpose3d:
  aliases: [conv3d_transpose, deconvolution_3d]
  arguments: {x: {shape: 2k456}, w: {shape: km333}}
  call:
    tensorflow.*: "tensorflow.experimental.numpy.moveaxis($(tensorflow.experimental.numpy.moveaxis(x, 1, -1), tensorflow.transpose(w, [2, 3, 4, 1, 0]), [2, *(size + 2 for size in x.shape[2:]), w.shape[1]], 1, 'VALID'), -1, 1)"
    any: "$(x, w)"
avg_pool3d:
  aliases: [average_pooling_3d]
  arguments: {x: {shape: 2k456}}
  call:
    tensorflow.*: "tensorflow.experimental.numpy.moveaxis($(tensorflow.experimental.numpy.moveaxis(x, 1, -1), 2, 2, 'VALID'), -1, 1)"
    any: "$(x, 2, 2)"
adaptive_avg_pool3d:
  arguments: {x: {shape: 2k456}}
  call:
    any: ["$(x, 2)", "$(x, (2, 2, 2))"]
max_pool3d:
  aliases: [max_pooling_3d]
  arguments: {x: {shape: 2k456}}
  call:
    tensorflow.*: "tensorflow.experimental.numpy.moveaxis($(tensorflow.experimental.numpy.moveaxis(x, 1, -1), 2, 2, 'VALID'), -1, 1)"
    chainer.*: "$(x, 2, 2, cover_all=False)"
    any: "$(x, 2, 2)"
adaptive_max_pool3d:
  arguments: {x: {shape: 2k456}}
  call:
    any: ["$(x, 2)", "$(x, (2, 2, 2))"]
max_unpool3d:
  arguments: {x: {shape: 2k444}}
  call:
    torch.*: "$(*torch.nn.functional.max_pool3d(x, 2, return_indices=True), 2)"
    paddle.*: "$(*paddle.nn.functional.max_pool3d(x, 2, return_mask=True), 2)"

depthwise_conv2d:
  arguments: {x: {shape: 2HWk}, w: {shape: 33k1}}
  call:
    tensorflow.*: "$(x, w, [1, 1, 1, 1], 'VALID')"
    keras.ops.depthwise_conv: "$(x, w)"
separable_conv2d:
  arguments: {x: {shape: 2HWk}, w: {shape: 33k1}, p: {shape: 11km}}
  call:
    tensorflow.*: "$(x, w, p, [1, 1, 1, 1], 'VALID')"
    keras.ops.separable_conv: "$(x, w, p)"
atrous_conv2d:
  arguments: {x: {shape: 2kHW}, w: {shape: mk33}}
  call:
    tensorflow.*: "tensorflow.transpose($(tensorflow.transpose(x, [0, 2, 3, 1]), tensorflow.transpose(w, [2, 3, 1, 0]), 2, 'VALID'), [0, 3, 1, 2])"
    chainer.functions.dilated_convolution_2d: "$(x, w, dilate=2)"
    jax.lax.conv_general_dilated: "$(x, w, (1, 1), 'VALID', rhs_dilation=(2, 2))"
unfold:
  aliases: [im2col]
  arguments: {x: {shape: 2kHW}}
  call: {canonical: "result.reshape(2, -1)", mxnet.*: "$(x, (2, 2))", any: "$(x, 2)"}
fold:
  aliases: [col2im]
  arguments: {x: {shape: "289"}}
  call: {mindspore.*: "$(x, tensor([4, 4], 'int32'), 2)", any: "$(x, (4, 4), (2, 2))"}
interpolate:
  aliases: [upsample]
  arguments: {x: {shape: 2k45}}
  call:
    chainer.functions.resize_images: "$(x, (7, 9))"
    any: "$(x, (7, 9), mode='bilinear', align_corners=True)"
affine_grid:
  aliases: [spatial_transformer_grid]
  arguments: {x: {shape: "223"}}
  call: {chainer.*: "$(x, (3, 4)).transpose(0, 2, 3, 1)", any: "$(x, (2, 1, 3, 4), True)"}
grid_sample:
  arguments: {x: {shape: 2kHW}, grid: {shape: 2mn2, domain: "(-1, 1)"}}
  call:
    chainer.functions.spatial_transformer_sampler: "$(x, grid.transpose(0, 3, 1, 2))"
    any: "$(x, grid, align_corners=True)"

linear:
  arguments: {x: {shape: mk}, w: {shape: nk}, b: {shape: n}}
  call:
    keras.*: {never: it is the identity}
    paddle.*: "$(x, w.T, b)"
    mindspore.ops.dense: "$(x, w, b)"
    mxnet.ndarray.FullyConnected: "$(x, w, b, num_hidden=w.shape[0])"
    any: "$(x, w, b)"
bilinear:
  arguments: {x: {shape: mk}, y: {shape: ml}, w: {shape: nkl}}
  call: {chainer.*: "$(x, y, w.transpose(1, 2, 0))", any: "$(x, y, w)"}
bias_add: {aliases: [bias], arguments: {x: {shape: mn}, b: {shape: n}}, call: "$(x, b)"}
prelu: {arguments: {x: {shape: mn}, w: {shape: n}}, call: "$(x, w)"}
crelu: {}
maxout:
  arguments: {x: {shape: m622}}
  call: "$(x, 2)"
threshold: {call: {any: "$(x, 0.5, 0.0)", paddle.nn.functional.thresholded_relu: "$(x, 0.5)"}}
layer_norm:
  aliases: [layer_normalization]
  arguments: {x: {shape: mN}, w: {shape: N}, b: {shape: N}}
  formula: "[[v * scale + shift for v, scale, shift in zip(standardized(row, 1e-3), w, b)] for row in x]"
  call:
    keras.*: "$(x, w, b, epsilon=1e-3)"
    chainer.*: "$(x, w, b, 1e-3)"
    mxnet.*: "$(x, w, b, eps=1e-3)"
    any: "$(x, list(w.shape), w, b, 1e-3)"
rms_norm:
  aliases: [rms_normalization]
  arguments: {x: {shape: mN}, w: {shape: N}}
  formula: "[[v * scale / sqrt(dot(row, row) / len(row) + 1e-3) for v, scale in zip(row, w)] for row in x]"
  call:
    keras.*: "$(x, w, epsilon=1e-3)"
    mindspore.*: "$(x, w, 1e-3)"
    any: "$(x, list(w.shape), w, 1e-3)"
group_norm:
  aliases: [group_normalization]
  arguments: {x: {shape: m4N}, w: {shape: "4"}, b: {shape: "4"}}
  call:
    paddle.*: "$(x, 2, weight=w, bias=b, epsilon=1e-3)"
    mxnet.*: {never: it scales each group and not each channel}
    any: "$(x, 2, w, b, 1e-3)"
instance_norm:
  arguments: {x: {shape: mkN}, w: {shape: k}, b: {shape: k}}
  formula: "[[[v * scale + shift for v in standardized(row, 1e-3)] for row, scale, shift in zip(rows, w, b)] for rows in x]"
  call: {mxnet.*: "$(x, w, b, 1e-3)", any: "$(x, weight=w, bias=b, eps=1e-3)"}
batch_norm:
  aliases: [batch_normalization]
  arguments: {x: {shape: mn}, mean: {shape: n}, variance: {shape: n, domain: "(0, inf)"}, w: {shape: n}, b: {shape: n}}
  call:
    tensorflow.*: "$(x, mean, variance, b, w, 1e-3)"
    keras.*: "$(x, mean, variance, -1, b, w, 1e-3)"
    chainer.functions.fixed_batch_normalization: "$(x, w, b, mean, variance, 1e-3)"
    mxnet.*: "$(x, w, b, mean, variance, 1e-3, fix_gamma=False)"
    paddle.*: "$(x, mean, variance, w, b, epsilon=1e-3)"
    torch.nn.functional.batch_norm: "$(x, mean, variance, w, b, eps=1e-3)"
    any: "$(x, mean, variance, w, b, eps=1e-3)"
batch_norm_training:
  arguments: {x: {shape: Nn}, w: {shape: n}, b: {shape: n}}
  formula: "list(zip(*([v * scale + shift for v in standardized(column, 1e-3)] for column, scale, shift in zip(zip(*x), w, b))))"
  call:
    torch.nn.functional.batch_norm: "$(x, None, None, w, b, training=True, eps=1e-3)"
    chainer.functions.batch_normalization: "$(x, w, b, eps=1e-3)"
local_response_norm:
  aliases: [local_response_normalization, lrn]
  arguments: {x: {shape: 25mn}}
  call:
    tensorflow.*: "tensorflow.transpose($(tensorflow.transpose(x, [0, 2, 3, 1]), 1, 2.0, 0.1, 0.75), [0, 3, 1, 2])"
    chainer.*: "$(x, 3, 2.0, 0.1, 0.75)"
    mindspore.*: "$(x, 1, 2.0, 0.1, 0.75)"
    mxnet.*: "$(x, 0.3, 0.75, 2.0, 3)"
    any: "$(x, 3, 0.3, 0.75, 2.0)"
dot_product_attention:
  aliases: [scaled_dot_product_attention]
  arguments: {q: {shape: 1m24, domain: "[-9, 9]"}, k: {shape: 1n24, domain: "[-9, 9]"}, v: {shape: 1n24}}
  call:
    torch.*: "$(q.transpose(1, 2), k.transpose(1, 2), v.transpose(1, 2)).transpose(1, 2)"
    any: "$(q, k, v)"
upsample_nearest:
  arguments: {x: {shape: 2kmn}}
  call:
    chainer.functions.unpooling_2d: "$(x, 2, cover_all=False)"
    mxnet.ndarray.UpSampling: "$(x, scale=2, sample_type='nearest')"
    any: "$(x, scale_factor=2)"
fractional_max_pool2d:
  arguments: {x: {shape: "1188"}}
  dtypes: float32
  call: {paddle.*: {never: it cuts its windows another way}, any: "$(x, 2, (3, 3), _random_samples=tensor([[[0.3, 0.6]]], 'float32'))"}
fractional_max_pool3d:
  arguments: {x: {shape: "11666"}}
  dtypes: float32
  call: {paddle.*: {never: it cuts its windows another way}, any: "$(x, 2, (3, 3, 3), _random_samples=tensor([[[0.3, 0.6, 0.1]]], 'float32'))"}
rrelu: {call: {mindspore.*: {never: it is always random}, chainer.*: {never: it is random by default}, any: "$(x, 0.1, 0.3, training=False)"}}
standardize:
  arguments: {x: {shape: "443"}}
  call: {jax.*: "$(x, (0, 1, 2), epsilon=0.0)", tensorflow.image.per_image_standardization: $(x)}

# Losses are brought to their mean, since libraries reduce them differently.
cross_entropy:
  family: loss
  aliases: [softmax_cross_entropy]
  arguments: {x: {shape: m5}, label: {shape: m, dtype: int64, domain: "whole [0, 4]"}}
  call:
    canonical: result.mean()
    tensorflow.nn.sparse_softmax_cross_entropy_with_logits: "$(label, x)"
    keras.losses.sparse_categorical_crossentropy: "$(label, x, from_logits=True)"
    keras.ops.sparse_categorical_crossentropy: "$(label, x, from_logits=True)"
    mxnet.*: "$(x, label.astype(x.dtype)) / x.shape[0]"
    mindspore.*: "$(x, label.astype('int32'))"
    any: "$(x, label)"
categorical_crossentropy:
  family: loss
  arguments: {x: {shape: mn}, target: {shape: mn, structure: simplex}}
  call:
    canonical: result.mean()
    tensorflow.nn.softmax_cross_entropy_with_logits: "$(target, x)"
    paddle.nn.functional.softmax_with_cross_entropy: "$(x, target, soft_label=True)"
    any: "$(target, x, from_logits=True)"
nll_loss:
  family: loss
  arguments: {x: {shape: m5}, label: {shape: m, dtype: int64, domain: "whole [0, 4]"}}
  call: {mindspore.*: "$(x, label.astype('int32'))", any: "$(x, label)"}
kl_divergence:
  family: loss
  aliases: [kl_div]
  arguments: {p: {shape: mn, domain: "[0.001, 1]"}, q: {shape: mn, domain: "[0.001, 1]"}}
  call:
    canonical: result.sum()
    keras.*: "$(p, q)"
    any: "$(q.log(), p, reduction='sum')"
poisson_nll_loss:
  family: loss
  arguments: {x: {shape: mn, domain: "[-20, 20]"}, target: {shape: mn, domain: "(0, 100]"}}
  call:
    canonical: result.mean()
    tensorflow.nn.log_poisson_loss: "$(target, x)"
    any: "$(x, target)"
gaussian_nll_loss:
  family: loss
  arguments: {x: {shape: mn}, target: {shape: mn}, variance: {shape: mn, domain: "[0.001, inf)"}}
  call: "$(x, target, variance)"
hinge_embedding_loss:
  family: loss
  arguments: {x: {shape: n}, label: {shape: n, domain: "nonzero whole [-1, 1]"}}
  call: "$(x, label)"
margin_ranking_loss:
  family: loss
  arguments: {x: {shape: n}, y: {shape: n}, label: {shape: n, domain: "nonzero whole [-1, 1]"}}
  call: "$(x, y, label, 0.5)"
cosine_embedding_loss:
  family: loss
  arguments: {x: {shape: mN}, y: {shape: mN}, label: {shape: m, domain: "nonzero whole [-1, 1]"}}
  call: "$(x, y, label)"
multi_margin_loss: {family: loss, arguments: {x: {shape: m5}, label: {shape: m, dtype: int64, domain: "whole [0, 4]"}}, call: "$(x, label)"}
multilabel_margin_loss:
  family: loss
  arguments: {x: {shape: "24"}}
  call: ["$(x, tensor([[3, 0, -1, 1], [1, -1, 0, 0]], 'int64'))", "$(x, tensor([[3, 0, -1, 1], [1, -1, 0, 0]], 'int32'))"]
multilabel_soft_margin_loss:
  family: loss
  arguments: {x: {shape: mn}, label: {shape: mn, domain: "whole [0, 1]"}}
  call: "$(x, label)"
triplet_margin_loss:
  family: loss
  arguments: &triplet {x: {shape: mN}, near: {shape: mN}, far: {shape: mN}}
  call: "$(x, near, far)"
triplet_margin_with_distance_loss: {family: loss, arguments: *triplet, call: "$(x, near, far)"}
ctc_loss:
  family: loss
  dtypes: float32
  arguments: {x: {shape: "614", domain: "[-9, 9]"}}
  call:
    canonical: result.sum()
    torch.nn.functional.ctc_loss: "$(x.log_softmax(-1), tensor([[1, 3]], 'int64'), [6], [2], reduction='sum')"
    tensorflow.*: "$(tensor([[1, 3]], 'int32'), x, tensor([2], 'int32'), tensor([6], 'int32'))"
    keras.*: "$(tensor([[1, 3]], 'int32'), tensorflow.transpose(x, [1, 0, 2]), tensor([2], 'int32'), tensor([6], 'int32'))"
    paddle.*: "$(x, tensor([[1, 3]], 'int32'), tensor([6], 'int64'), tensor([2], 'int64'), reduction='sum')"
    mxnet.*: "$(x, tensor([[1, 3]], 'float32'))"
    chainer.functions.connectionist_temporal_classification: "$(list(x), tensor([[1, 3]], 'int32'), 0)"
weighted_cross_entropy_with_logits:
  family: loss
  arguments: {x: {shape: n}, target: {shape: n, domain: "[0, 1]"}, weight: {shape: n, domain: "(0, 100]"}}
  call:
    tensorflow.nn.weighted_cross_entropy_with_logits: "$(target, x, weight)"
    torch.binary_cross_entropy_with_logits: "$(x, target, None, weight, 0)"
sigmoid_focal_loss:
  family: loss
  aliases: [binary_focal_crossentropy]
  arguments: {x: {shape: n, domain: "[-12, 12]"}, label: {shape: n, domain: "whole [0, 1]"}}
  call: {keras.*: "$(label, x, True, from_logits=True)", any: "$(x, label, reduction='mean')"}
