# Operations that move elements about. They are exact, so the libraries are held to each other.
defaults: {family: shape, form: whole, dtypes: [float, int32, int64, complex64], arguments: {x: {shape: mn}}}

anchors:
  - &vector {x: {shape: n}}
  - &cube {x: {shape: kmn}}
  - &two {x: {shape: mn}, y: {shape: mn}}
  - &stacked ["$([x, y], @axis)", "$([x, y], axis)", "$(x, y, @axis)", "$(x, y, dim=axis)"]
  - &axis {axis: [0, 1]}
  - &diagonal {offset: {values: [0, 1, -1], names: [k]}}

reshape:
  arguments: {x: {shape: m4}}
  call: ["$(x, [2, -1])", "$(x, (2, -1))"]
ravel: {arguments: *cube, call: {chainer.functions.flatten: $(x)}}
flatten: {call: {mxnet.*: {never: it keeps the first axis}, any: ["$(x)", "$(x, start_dim=0)"]}}
unflatten: {arguments: {x: {shape: m6}}, call: "$(x, 1, [2, 3])"}
squeeze: {arguments: {x: {shape: m1n}}, options: {axis: [1]}, call: [derived, "$(x, [axis])"]}
expand_dims: {aliases: [unsqueeze], options: {axis: [1, 0, -1]}, call: [derived, "$(x, [axis])"]}
atleast_1d: {arguments: {x: {shape: ""}}, call: $(x)}
atleast_2d: {arguments: *vector, call: $(x)}
atleast_3d: {call: $(x)}
transpose:
  aliases: [permute, permute_dims]
  arguments: *cube
  call: {torch.transpose: {never: it swaps two axes}, any: "$(x, (2, 0, 1))"}
swapaxes:
  aliases: [swapdims]
  arguments: *cube
  options: {first: [0, 1], second: [2, 0]}
  call: {any: "$(x, first, second)", torch.transpose: "$(x, first, second)"}
matrix_transpose: {aliases: [t], call: $(x)}
adjoint: {dtypes: [complex, float32], call: $(x)}
moveaxis:
  aliases: [movedim]
  arguments: *cube
  options: {source: [0, 1], destination: [2, 0]}
  call: "$(x, source, destination)"
rollaxis: {arguments: *cube, options: {axis: [2, 1]}}
broadcast_to:
  aliases: [expand]
  arguments: {x: {shape: "14"}}
  call: {any: "$(x, (3, 4))", mxnet.ndarray.broadcast_to: "$(x, shape=(3, 4))"}
broadcast_like: {aliases: [expand_as], arguments: {x: {shape: 1n}, y: {shape: mn}}}
broadcast_arrays:
  aliases: [broadcast_tensors]
  arguments: {x: {shape: 1n}, y: {shape: m1}}
  call: {any: ["$(x, y)", "$([x, y])"], chainer.functions.broadcast: "$(x, y)"}
broadcast_shapes:
  aliases: [broadcast_shape]
  dtypes: float32
  arguments: {x: {shape: 1n}, y: {shape: km1}}
  call:
    any: "np.array($(list(x.shape), list(y.shape)))"
    tensorflow.broadcast_dynamic_shape: "$(list(x.shape), list(y.shape))"
view_as: {aliases: [reshape_like], arguments: {x: {shape: mn}, y: {shape: nm}}}
shape: {aliases: [shape_array], call: {canonical: np.array(result), any: $(x)}}
ndim: {aliases: [rank], call: $(x)}
size: {aliases: [numel], call: $(x)}
copy: {aliases: [clone], call: {any: $(x), tensorflow.identity: $(x), chainer.functions.identity: $(x), jax.nn.identity: $(x)}}
asarray: {aliases: [array, as_tensor, asanyarray, convert_to_tensor, to_tensor, tensor], call: $(x)}
ascontiguousarray: {call: $(x)}
stop_gradient: {aliases: [detach], call: $(x)}

concatenate: {aliases: [concat, cat], arguments: *two, options: *axis, call: *stacked}
stack: {arguments: *two, options: {axis: [0, 1, 2]}, call: *stacked}
hstack: {arguments: *two, call: "$([x, y])"}
vstack: {aliases: [row_stack], arguments: *two, call: "$([x, y])"}
dstack: {arguments: *two, call: "$([x, y])"}
column_stack: {arguments: {x: {shape: n}, y: {shape: n}}, call: "$([x, y])"}
block: {arguments: *two, call: "$([[x, y], [y, x]])"}
block_diag: {arguments: {x: {shape: mn}, y: {shape: kl}}, call: ["$(x, y)", "$([x, y])"]}
append: {arguments: *two, options: *axis}
split:
  aliases: [split_axis]
  arguments: {x: {shape: m6}}
  call:
    any: ["$(x, 3, 1)", "$(x, 3, axis=1)"]
    torch.split: "$(x, 2, 1)"
    mindspore.ops.split: "$(x, 2, 1)"
array_split: {aliases: [tensor_split], arguments: {x: {shape: mN}}, call: "$(x, 3, 1)"}
chunk: {arguments: {x: {shape: m6}}, call: "$(x, 2, 1)"}
hsplit: {arguments: {x: {shape: m6}}, call: "$(x, 2)"}
vsplit: {arguments: {x: {shape: 6n}}, call: "$(x, 2)"}
dsplit: {arguments: {x: {shape: mn4}}, call: "$(x, 2)"}
unstack: {aliases: [unbind, separate], options: *axis}

flip:
  aliases: [reverse, rev]
  options: *axis
  call: ["$(x, axis)", "$(x, [axis])"]
fliplr: {}
flipud: {}
rot90: {options: {k: [1, 2, 3]}, call: {any: ["$(x, k)", "$(x, k, (0, 1))"]}}
roll: {options: {shift: [1, -2, 7], axis: [1, 0]}, call: "$(x, shift, axis)"}
reverse_sequence:
  arguments: {x: {shape: m5}, lengths: {shape: m, dtype: int32, domain: "whole [1, 5]"}}
  call: "$(x, lengths, 1, 0)"
tile: {options: {repeats: ["(2, 3)", "(1, 2)"]}, call: "$(x, repeats)"}
repeat: {aliases: [repeat_interleave], options: {count: [2, 3], axis: [1, 0]}, call: "$(x, count, axis)"}
resize: {call: {any: "$(x, (5, 3))"}}
pad:
  call:
    any: ["$(x, ((1, 2), (0, 1)))", "$(x, ((1, 2), (0, 1)), 'constant')"]
    torch.nn.functional.pad: "$(x, (0, 1, 1, 2))"
    mindspore.ops.pad: "$(x, (0, 1, 1, 2))"
    paddle.nn.functional.pad: "$(x, [1, 2, 0, 1])"
    jax.lax.pad: "$(x, jax.numpy.zeros((), x.dtype), ((1, 2, 0), (0, 1, 0)))"
    mxnet.ndarray.*: {never: it pads images only}
trim_zeros: {arguments: {x: {shape: N, domain: "whole [0, 1]"}}}
as_strided:
  arguments: {x: {shape: "9"}}
  dtypes: float32
  call:
    numpy.*: "$(np.ascontiguousarray(x), (3, 2), (8, 4))"
    chainer.*: "$(np.ascontiguousarray(x), (3, 2), (2, 1))"
    torch.*: "$(x.contiguous(), (3, 2), (2, 1))"
    any: "$(x, (3, 2), (2, 1))"
sliding_window_view:
  arguments: {x: {shape: N}}
  call:
    any: "$(x, 3)"
    paddle.unfold: "$(x, 0, 3, 1)"
    torch.unfold_copy: "$(x, 0, 3, 1)"

diag: {arguments: *vector, options: *diagonal}
diagflat: {options: *diagonal}
diag_embed: {options: *diagonal, call: {any: derived, tensorflow.linalg.diag: "$(x, k=offset)"}}
diagonal: {aliases: [diag_part], options: *diagonal}
tril: {options: *diagonal}
triu: {options: *diagonal}
fill_diagonal:
  call:
    numpy.*: "(lambda a: ($(a, 7), a)[1])(np.array(x))"
    jax.*: "$(x, 7, inplace=False)"
vander:
  arguments: {x: {shape: "4", domain: "[-9, 9]"}}
  dtypes: [float32, float64, int64]
  call: {torch.linalg.vander: "$(x).flip(-1)", any: derived}
space_to_depth:
  aliases: [space2depth]
  arguments: {x: {shape: k346}}
  call:
    any: "$(x, 2)"
    keras.*: "$(x, 2, data_format='channels_first')"
    tensorflow.*: "tensorflow.transpose($(tensorflow.transpose(x, [0, 2, 3, 1]), 2), [0, 3, 1, 2])"
depth_to_space:
  aliases: [depth2space]
  arguments: {x: {shape: k8mn}}
  call:
    any: "$(x, 2)"
    keras.*: "$(x, 2, data_format='channels_first')"
    tensorflow.*: "tensorflow.transpose($(tensorflow.transpose(x, [0, 2, 3, 1]), 2), [0, 3, 1, 2])"
space_to_batch_nd:
  arguments: {x: {shape: "1461"}}
  call:
    tensorflow.*: "tensorflow.squeeze($(x, [2, 2], [[0, 0], [0, 0]]))"
    mindspore.*: "$(x.reshape(1, 1, 4, 6), [2, 2], [[0, 0], [0, 0]]).squeeze()"
pixel_shuffle: {arguments: {x: {shape: k8mn}}, call: "$(x, 2)"}
pixel_unshuffle: {arguments: {x: {shape: km46}}, call: "$(x, 2)"}
channel_shuffle: {arguments: {x: {shape: k6mn}}, call: "$(x, 2)"}
view_as_real: {aliases: [as_real], dtypes: complex}
view_as_complex: {aliases: [as_complex], dtypes: [float32, float64], arguments: {x: {shape: m2}}}
complex: {dtypes: [float32, float64], arguments: *two}
packbits: {dtypes: uint8, arguments: {x: {shape: N, domain: "whole [0, 1]"}}}
unpackbits: {dtypes: uint8, arguments: *vector}
bitcast:
  aliases: [bitcast_convert_type]
  dtypes: float32
  call: {any: "$(x, 'int32')", keras.ops.view: "$(x, 'int32')", paddle.view: "$(x, 'int32')"}
astype:
  aliases: [cast, convert_element_type]
  dtypes: [float32, float64, int32]
  arguments: {x: {shape: mn, domain: "[-100, 100]"}}
  options: {to: ["'int8'", "'float16'", "'int64'"]}
  call: "$(x, to)"
saturate_cast: {dtypes: [float32, int32, int64], call: "$(x, 'int8')"}
band_part: {aliases: [matrix_band_part], call: "$(x, 1, 2)"}
set_diag: {aliases: [matrix_set_diag], arguments: {x: {shape: nn}, y: {shape: n}}, call: "$(x, y)"}
batch_to_space:
  aliases: [batch_to_space_nd]
  arguments: {x: {shape: "4231"}}
  call:
    tensorflow.*: "tensorflow.squeeze($(x, [2, 2], [[0, 0], [0, 0]]))"
    mindspore.*: "$(x.reshape(4, 1, 2, 3), [2, 2], [[0, 0], [0, 0]]).squeeze()"
sum_to:
  normwise: true
  dtypes: [float32, float64]
  call: {chainer.*: "$(x, (1, x.shape[1]))", paddle.reduce_as: "$(x, x[:1])"}
