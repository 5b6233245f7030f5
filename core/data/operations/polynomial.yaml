# Polynomials, histograms, interpolation and the other numerical tools that have no formula.
defaults: {family: numeric, form: whole, normwise: true, dtypes: [float32, float64], arguments: {x: {shape: N}}}

anchors:
  - &two {p: {shape: "5", domain: nonzero}, q: {shape: "3", domain: nonzero}}
  - &one {p: {shape: "5", domain: nonzero}}
  - &close {x: {shape: mn, domain: "whole [0, 1]"}, y: {shape: mn, domain: "whole [0, 1]"}}
  - &matrix {x: {shape: MN}}
  - &unit {x: {shape: N, domain: "(0, 1)"}}

polyadd: {arguments: *two}
polysub: {arguments: *two}
polymul: {arguments: *two}
polydiv: {arguments: *two, call: "$(p, q)[0]"}
polyder: {arguments: *one}
polyint: {arguments: *one}
polyval: {arguments: {p: {shape: "4"}, x: {shape: n}}, call: {tensorflow.math.polyval: "$(list(p), x)", any: "$(p, x)"}}
poly: {arguments: *one}
roots:
  arguments: {p: {shape: "4", domain: "[0.5, 4]"}}
  call: {canonical: "np.sort(abs(result))", any: $(p)}
polyfit: {dtypes: float64, arguments: {x: {shape: N, domain: "[-4, 4]"}, y: {shape: N}}, call: "$(x, y, 2)"}
interp: {arguments: {x: {shape: n}, xp: {shape: N, structure: sorted}, fp: {shape: N}}}
ediff1d: {}
gradient: {call: $(x)}
cumulative_trapezoid: {}
histogram:
  arguments: *unit
  call:
    paddle.*: "$(x, 4, 0, 1)"
    torch.histc: "$(x, 4, 0, 1)"
    mindspore.ops.histc: "$(x, 4, 0, 1)"
    tensorflow.histogram_fixed_width: "$(x, tensor([0, 1], x.dtype.name), 4)"
    any: "$(x, bins=4, range=(0.0, 1.0))[0]"
histogram_bin_edges: {call: "$(x, 4)"}
histogram2d: {arguments: {x: {shape: N, domain: "(0, 1)"}, y: {shape: N, domain: "(0, 1)"}}, call: "$(x, y, 4, [[0, 1], [0, 1]])[0]"}
histogramdd:
  arguments: {x: {shape: N2, domain: "(0, 1)"}}
  call: ["$(x, 4, [[0, 1], [0, 1]])[0]", "$(x, 4, range=[0, 1, 0, 1])[0]", "$(x, 4, [0.0, 1.0, 0.0, 1.0])[0]"]
apply_along_axis: {arguments: *matrix, call: "$(lambda lane: lane[::-1], 1, x)"}
apply_over_axes: {arguments: *matrix, call: "$(lambda a, axis: a.max(axis), x, [0])"}
vq: {arguments: {x: {shape: m3}, codes: {shape: k3}}, call: "$(x, codes)[1]"}
mode: {family: stats, arguments: {x: {shape: "7", domain: "whole [0, 1]"}}, call: "$(x)[0]"}
moments: {family: reduction, arguments: *matrix, call: "$(x, axes=(0,))"}
aminmax: {family: reduction, arguments: *matrix, call: ["$(x, dim=0)", "$(x, axis=0)"]}
var_mean: {family: reduction, arguments: *matrix, call: {torch.*: "$(x, 0, correction=0)", any: "$(x, 0)"}}
std_mean: {family: reduction, arguments: *matrix, call: {torch.*: "$(x, 0, correction=0)", any: "$(x, 0)"}}
add_n: {aliases: [accumulate_n], arguments: {x: {shape: mn}, y: {shape: mn}}, call: ["$([x, y, x])", "$(x, y, x)"]}
clip_by_norm: {call: "$(x, 2.0)"}
clip_by_global_norm: {arguments: {x: {shape: N}, y: {shape: n}}, call: {tensorflow.*: "$([x, y], 2.0)[0]", any: "$((x, y), 2.0)"}}
renorm: {arguments: *matrix, call: "$(x, 2, 0, 2.0)"}
dist: {arguments: {x: {shape: N}, y: {shape: N}}}
cdist: {arguments: {x: {shape: mk}, y: {shape: nk}}, call: {any: "$(x, y)", scipy.spatial.distance.cdist: "$(x, y)"}}
pdist: {arguments: {x: {shape: 4k}}, call: {any: $(x), scipy.spatial.distance.pdist: $(x)}}
pairwise_distance: {arguments: {x: {shape: mk}, y: {shape: mk}}}

allclose: {family: comparison, arguments: *close}
isclose: {family: comparison, arguments: {x: {shape: mn}, y: {shape: mn}}}
array_equal:
  family: comparison
  aliases: [equal_all]
  arguments: {x: {shape: "2", domain: "whole [0, 1]"}, y: {shape: "2", domain: "whole [0, 1]"}}
  call: {any: derived, torch.equal: "$(x, y)"}
array_equiv: {family: comparison, arguments: *close}
isreal: {family: comparison, dtypes: [complex, float32]}
iscomplex: {family: comparison, dtypes: [complex, float32], call: {"*.is_complex": {never: it asks about the dtype}, any: $(x)}}
nextafter: {family: elementwise, form: elementwise, normwise: false, arguments: {x: real, y: real}}
spacing: {family: elementwise, form: elementwise, normwise: false, arguments: {x: "(0, inf)"}}
nan_to_num: {family: elementwise, form: elementwise, normwise: false, arguments: {x: real}}
divmod: {family: elementwise, form: elementwise, dtypes: [int32, int64], arguments: {x: "whole [-999, 999]", y: "nonzero whole [-99, 99]"}}
truncate_div: {family: elementwise, form: elementwise, dtypes: [int32, int64], arguments: {x: "whole [-999, 999]", y: "nonzero whole [-99, 99]"}}
scalar_mul: {family: elementwise, call: "$(2.5, x)"}
from_polar:
  family: elementwise
  arguments: {size: {shape: n, domain: "(0, inf)"}, angle: {shape: n, domain: "[-9, 9]"}}
  call: {torch.polar: derived, paddle.polar: derived, mindspore.ops.polar: derived, keras.ops.polar: derived}
sph_harm_y:
  family: special
  arguments: {theta: {shape: n, domain: "(0, 3)"}, phi: {shape: n, domain: "(0, 6)"}}
  call: "$(np.full(theta.shape, 3), np.full(theta.shape, 2), theta, phi)"
