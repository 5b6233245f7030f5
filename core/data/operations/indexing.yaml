# Selecting, placing and ordering elements. Indices stay in range: what happens outside is undefined.
defaults: {family: indexing, form: whole, dtypes: [float32, float64, int32, int64], arguments: {x: {shape: N}}}

anchors:
  - &rows {x: {shape: 5n}, index: {shape: k, dtype: int64, domain: "whole [0, 4]"}}
  - &along {x: {shape: m5}, index: {shape: mk, dtype: int64, domain: "whole [0, 4]"}}
  - &masked {x: {shape: mn}, mask: {shape: mn, dtype: bool}}
  - &sparse {x: {shape: mn, domain: "whole [-1, 1]"}}
  - &repeats {x: {shape: N, domain: "whole [0, 5]"}}
  - &sets {x: {shape: N, domain: "whole [0, 9]"}, y: {shape: M, domain: "whole [3, 12]"}}
  - &updates {x: {shape: "5"}, index: {shape: k, dtype: int32, domain: "whole [0, 4]"}, update: {shape: k}}
  - &segments {x: {shape: 6n}}
  - &sorted_segments ["$(x, tensor([0, 0, 1, 2, 2, 2], 'int32'))"]
  - &unsorted_segments ["$(x, tensor([2, 0, 1, 0, 2, 2], 'int32'), 3)"]
  - &floats [float32, float64]

take:
  arguments: {x: {shape: "5"}, index: {shape: k, dtype: int64, domain: "whole [0, 4]"}}
  call: "$(x, index)"
index_select:
  arguments: *rows
  call:
    any: ["$(x, 0, index)", "$(x, index, 0)"]
    tensorflow.gather: "$(x, index)"
    paddle.gather: "$(x, index)"
    mindspore.ops.gather: "$(x, index, 0)"
take_along_axis:
  aliases: [take_along_dim]
  arguments: *along
  call: {any: "$(x, index, 1)", torch.gather: "$(x, 1, index)", mindspore.ops.gather_elements: "$(x, 1, index)"}
gather_nd:
  arguments: {x: {shape: "44"}, index: {shape: k2, dtype: int32, domain: "whole [0, 3]"}}
  call: {mxnet.*: "$(x, index.T)", any: "$(x, index)"}
embedding:
  aliases: [embedding_lookup, embed_id]
  dtypes: *floats
  arguments: *rows
  call:
    any: "$(index, x)"
    tensorflow.*: "$(x, index)"
    torch.embedding: "$(x, index)"
    torch.nn.functional.embedding: "$(index, x)"
    mxnet.*: "$(index, x, 5, x.shape[1], x.dtype)"
select_index:
  arguments: {x: {shape: m4}}
  call:
    torch.select: "$(x, 1, 2)"
    jax.lax.index_in_dim: "$(x, 2, 1, keepdims=False)"
    chainer.functions.get_item: "$(x, (slice(None), 2))"
    keras.ops.get_item: "$(x, (slice(None), 2))"
narrow:
  arguments: {x: {shape: m6}}
  call:
    any: "$(x, 1, 2, 3)"
    jax.lax.dynamic_slice_in_dim: "$(x, 2, 3, 1)"
    mxnet.ndarray.slice_axis: "$(x, 1, 2, 5)"
slice:
  arguments: {x: {shape: "46"}}
  call:
    any: "$(x, (1, 2), (2, 3))"
    jax.lax.dynamic_slice: "$(x, (1, 2), (2, 3))"
    jax.lax.slice: "$(x, (1, 2), (3, 5))"
    mxnet.*: "$(x, (1, 2), (3, 5))"
    paddle.*: "$(x, [0, 1], [1, 2], [3, 5])"
strided_slice:
  arguments: {x: {shape: "46"}}
  call: {paddle.*: "$(x, [0, 1], [0, 1], [4, 6], [2, 2])", any: "$(x, (0, 1), (4, 6), (2, 2))"}
slice_update:
  aliases: [dynamic_update_slice]
  arguments: {x: {shape: "46"}, update: {shape: "23"}}
  call: {jax.*: "$(x, update, (1, 2))", any: "$(x, (1, 2), update)"}
where:
  arguments: {mask: {shape: mn, dtype: bool}, x: {shape: mn}, y: {shape: mn}}
  call: {any: "$(mask, x, y)", jax.lax.select: "$(mask, x, y)", mindspore.ops.select: "$(mask, x, y)"}
select:
  arguments: {mask: {shape: n, dtype: bool}, other: {shape: n, dtype: bool}, x: {shape: n}, y: {shape: n}}
  call: "$([mask, other], [x, y])"
choose:
  arguments: {index: {shape: n, dtype: int32, domain: "whole [0, 1]"}, x: {shape: n}, y: {shape: n}}
  call: "$(index, [x, y])"
piecewise: {dtypes: *floats, call: "$(x, [x < 0, x > 1], [-1.0, 2.0])"}
compress: {arguments: {x: {shape: mn}, mask: {shape: m, dtype: bool}}, call: "$(mask, x, 0)"}
extract: {arguments: *masked, call: "$(mask, x)"}
masked_select: {aliases: [boolean_mask], arguments: *masked, call: "$(x, mask)"}
masked_fill: {arguments: *masked, call: "$(x, mask, 7)"}
masked_scatter: {arguments: {x: {shape: mn}, mask: {shape: mn, dtype: bool}, y: {shape: mn}}, call: "$(x, mask, y)"}
place:
  arguments: {x: {shape: mn}, mask: {shape: mn, dtype: bool}, y: {shape: k}}
  call: {numpy.*: "(lambda a: ($(a, mask, y), a)[1])(np.array(x))", jax.*: "$(x, mask, y, inplace=False)"}
put:
  arguments: {x: {shape: N}, y: {shape: "2"}}
  call:
    numpy.*: "(lambda a: ($(a, [5, 1], y), a)[1])(np.array(x))"
    jax.*: "$(x, np.array([5, 1]), y, inplace=False)"
    any: "$(x, tensor([5, 1], 'int64'), y)"
put_along_axis:
  arguments: {x: {shape: m5}, index: {shape: m1, dtype: int64, domain: "whole [0, 4]"}, y: {shape: m1}}
  call:
    numpy.*: "(lambda a: ($(a, index, y, 1), a)[1])(np.array(x))"
    jax.*: "$(x, index, y, 1, inplace=False)"
    torch.scatter: "$(x, 1, index, y)"
    mindspore.ops.scatter: "$(x, 1, index, y)"
    any: "$(x, index, y, 1)"
index_put: {arguments: {x: {shape: N}, y: {shape: "2"}}, call: "$(x, (tensor([5, 1], 'int64'),), y)"}
index_fill: {arguments: *rows, call: ["$(x, 0, index, 7)", "$(x, index, 0, 7)"]}
index_add:
  normwise: true
  arguments: {x: {shape: 5n}, y: {shape: 2n}}
  call: ["$(x, 0, tensor([3, 1], 'int32'), y)", "$(x, tensor([3, 1], 'int32'), 0, y)"]
scatter_add:
  normwise: true
  arguments: *updates
  call:
    torch.*: "$(x, 0, index.long(), update)"
    paddle.scatter_add: "$(x, 0, index, update)"
    paddle.scatter_nd_add: "$(x, index[:, None], update)"
    chainer.*: "$(x, index, update)"
    tensorflow.tensor_scatter_nd_add: "$(x, index[:, None], update)"
    mindspore.ops.tensor_scatter_add: "$(x, index[:, None], update)"
    jax.*: "$(x, index[:, None], update, jax.lax.ScatterDimensionNumbers((), (0,), (0,)))"
scatter_sub:
  normwise: true
  arguments: *updates
  call:
    tensorflow.tensor_scatter_nd_sub: "$(x, index[:, None], update)"
    mindspore.ops.tensor_scatter_sub: "$(x, index[:, None], update)"
    jax.*: "$(x, index[:, None], update, jax.lax.ScatterDimensionNumbers((), (0,), (0,)))"
scatter_max:
  arguments: *updates
  call:
    torch.scatter_reduce: "$(x, 0, index.long(), update, 'amax')"
    tensorflow.tensor_scatter_nd_max: "$(x, index[:, None], update)"
    mindspore.ops.tensor_scatter_max: "$(x, index[:, None], update)"
    jax.*: "$(x, index[:, None], update, jax.lax.ScatterDimensionNumbers((), (0,), (0,)))"
scatter_min:
  arguments: *updates
  call:
    tensorflow.tensor_scatter_nd_min: "$(x, index[:, None], update)"
    mindspore.ops.tensor_scatter_min: "$(x, index[:, None], update)"
    jax.*: "$(x, index[:, None], update, jax.lax.ScatterDimensionNumbers((), (0,), (0,)))"
scatter_mul:
  arguments: *updates
  call:
    mindspore.ops.tensor_scatter_mul: "$(x, index[:, None], update)"
    jax.*: "$(x, index[:, None], update, jax.lax.ScatterDimensionNumbers((), (0,), (0,)))"
scatter_update:
  arguments: {x: {shape: N}, update: {shape: "2"}}
  call:
    keras.ops.scatter_update: "$(x, tensor([[5], [1]], 'int32'), update)"
    tensorflow.tensor_scatter_nd_update: "$(x, tensor([[5], [1]], 'int32'), update)"
    paddle.scatter: "$(x, tensor([5, 1], 'int32'), update)"
    jax.lax.scatter: "$(x, np.array([[5], [1]]), update, jax.lax.ScatterDimensionNumbers((), (0,), (0,)))"
scatter_nd:
  arguments: {update: {shape: "2"}}
  call:
    mxnet.*: "$(update, tensor([[5, 1]], 'int32'), (7,))"
    keras.ops.scatter: "$(tensor([[5], [1]], 'int32'), update, (7,))"
    any: "$(tensor([[5], [1]], 'int32'), update, (7,))"
select_scatter: {arguments: {x: {shape: m4}, y: {shape: m}}, call: "$(x, y, 1, 2)"}
slice_scatter:
  arguments: {x: {shape: m6}, y: {shape: m2}}
  call: {paddle.*: "$(x, y, [1], [1], [5], [2])", any: "$(x, y, 1, 1, 5, 2)"}
diagonal_scatter: {arguments: {x: {shape: nn}, y: {shape: n}}, call: "$(x, y)"}
insert: {arguments: {x: {shape: N}, y: {shape: k}}, call: "$(x, 2, y)"}
delete: {options: {place: [2, 0, -1]}, call: "$(x, place)"}
one_hot:
  dtypes: int64
  arguments: {index: {shape: n, domain: "whole [0, 4]"}}
  call: "$(index, 5)"
sequence_mask:
  dtypes: int32
  arguments: {lengths: {shape: n, domain: "whole [0, 5]"}}
  call: {mxnet.*: {never: it masks a sequence that it is given}, any: "$(lengths, 5)"}

nonzero:
  arguments: *sparse
  call: {canonical: "np.stack(result, -1) if several else result", any: $(x)}
argwhere: {arguments: *sparse}
flatnonzero: {arguments: *sparse}
unravel_index:
  dtypes: int64
  arguments: {index: {shape: n, domain: "whole [0, 11]"}}
  call: {canonical: np.array(result), any: "$(index, (3, 4))"}
ravel_multi_index:
  dtypes: int64
  arguments: {row: {shape: n, domain: "whole [0, 2]"}, column: {shape: n, domain: "whole [0, 3]"}}
  call: "$((row, column), (3, 4))"
ix_:
  dtypes: int64
  arguments: {row: {shape: m, domain: "whole [0, 5]"}, column: {shape: n, domain: "whole [0, 5]"}}
  call: {numpy.ix_: "$(row, column)", jax.numpy.ix_: "$(row, column)", tensorflow.experimental.numpy.ix_: "$(row, column)"}

# The order of ties is free, so the values are compared and not the indices.
argsort: {call: {canonical: "array(x)[result.astype(int)]", any: $(x)}}
argpartition: {call: {canonical: "array(x)[result.astype(int)[3]]", any: "$(x, 3)"}}
partition: {call: {canonical: "np.sort(result[:4])", any: "$(x, 3)"}}
lexsort: {arguments: {x: {shape: N}, y: {shape: N, domain: "whole [0, 2]"}}, call: "$((x, y))"}
sort_complex: {dtypes: complex}
msort: {arguments: {x: {shape: mn}}}
top_k:
  options: {k: [3, 1, 8]}
  call: {mxnet.*: "$(x, k=k, ret_typ='value')", any: "$(x, k)[0]"}
approx_max_k: {dtypes: float32, call: "$(x, 3)[0]"}
approx_min_k: {dtypes: float32, call: "$(x, 3)[0]"}
kthvalue: {options: {k: [3, 1, 8]}, call: "$(x, k)[0]"}
in_top_k:
  dtypes: float32
  arguments: {x: {shape: m5}, index: {shape: m, dtype: int32, domain: "whole [0, 4]"}}
  call: {mindspore.*: "$(x, index, 2)", any: "$(index, x, 2)"}
searchsorted: {arguments: {x: {shape: N, structure: sorted}, y: {shape: k}}, call: "$(x, y)"}
bucketize: {arguments: {x: {shape: k}, edges: {shape: N, structure: sorted}}, call: {mindspore.*: {never: it closes bins on the other side}, any: "$(x, edges)"}}
digitize: {dtypes: *floats, arguments: {x: {shape: k}, edges: {shape: N, structure: sorted}}, call: "$(x, edges)"}
rankdata: {}

unique:
  aliases: [unique_values]
  arguments: *repeats
  call: {canonical: "np.sort(result[0] if several else result)", any: $(x)}
unique_counts:
  aliases: [unique_with_counts]
  arguments: *repeats
  call: {canonical: "result[-1][np.argsort(result[0])]", any: $(x)}
unique_inverse: {arguments: *repeats, call: {canonical: "result[0][result[1]]", any: $(x)}}
unique_all: {arguments: *repeats, call: {canonical: "[part[np.argsort(result[0])] for part in result[1::2]]", any: $(x)}}
unique_consecutive: {arguments: {x: {shape: N, domain: "whole [0, 2]"}}}
isin: {aliases: [in1d], arguments: *sets}
intersect1d: {arguments: *sets}
union1d: {arguments: *sets}
setdiff1d: {arguments: *sets}
setxor1d: {arguments: *sets}
bincount: {dtypes: [int32, int64], arguments: *repeats}
cartesian_prod: {arguments: {x: {shape: "3"}, y: {shape: "4"}}, call: ["$(x, y)", "$([x, y])"]}
combinations: {call: "$(x, 2)"}

segment_sum: {normwise: true, arguments: *segments, call: *sorted_segments}
segment_prod: {dtypes: *floats, arguments: *segments, call: *sorted_segments}
segment_max: {arguments: *segments, call: *sorted_segments}
segment_min: {arguments: *segments, call: *sorted_segments}
segment_mean: {normwise: true, dtypes: *floats, arguments: *segments, call: *sorted_segments}
unsorted_segment_sum: {normwise: true, arguments: *segments, call: *unsorted_segments}
unsorted_segment_prod: {dtypes: *floats, arguments: *segments, call: *unsorted_segments}
unsorted_segment_max: {arguments: *segments, call: *unsorted_segments}
unsorted_segment_min: {arguments: *segments, call: *unsorted_segments}
pick:
  aliases: [select_item, batch_take]
  arguments: {x: {shape: m5}, index: {shape: m, dtype: int32, domain: "whole [0, 4]"}}
  call: {paddle.index_sample: "$(x, index[:, None])[:, 0]", any: "$(x, index)"}
