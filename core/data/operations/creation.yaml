# Arrays that are made from sizes and bounds.
defaults: {family: creation, form: whole, normwise: true, dtypes: float32, arguments: {}, options: {n: [5, 4, 1, 9]}, call: $(n)}

anchors:
  - &like {x: {shape: mn}}
  - &square {x: {shape: nn}}
  - &vector {x: {shape: N}}
  - &shape {shape: ["(2, 3)", "(4,)", "(0, 2)"]}
  - &bounds {start: [1.0, 0.5], stop: [3.0, 4.0], count: [5, 2, 17]}
  - &indices {canonical: np.array(result), any: ["$(n)"], torch.*: "$(n, n)", paddle.*: "$(n, n)", mindspore.ops.*: "$(n, n)"}
  - &floats [float32, float64]

zeros: {options: *shape, call: $(shape)}
ones: {options: *shape, call: $(shape)}
full: {options: *shape, call: {any: "$(shape, 2.5)", tensorflow.fill: "$(shape, 2.5)"}}
zeros_like: {arguments: *like, options: {}, call: $(x)}
ones_like: {arguments: *like, options: {}, call: $(x)}
full_like: {arguments: *like, options: {}, call: "$(x, 2.5)"}
eye: {options: {n: [3, 1], m: [4, 2]}, call: "$(n, m)"}
identity: {}
tri: {}
arange:
  options: {start: [1.0, -2.0], stop: [4.0, 7.25], step: [0.5, 2.0]}
  call: {any: "$(start, stop, step)", tensorflow.range: "$(start, stop, step)"}
linspace: {options: *bounds, call: "$(start, stop, count)"}
logspace: {options: *bounds, call: ["$(start, stop, count)", "$(start, stop, count, 10)"]}
geomspace: {options: *bounds, call: "$(start, stop, count)"}
meshgrid:
  arguments: {x: {shape: "3"}, y: {shape: "4"}}
  options: {}
  call: ["$(x, y, indexing='ij')"]
indices: {call: {canonical: np.array(result), any: "$((2, n))"}}
fromfunction: {call: "$(lambda i, j: 2 * i + j, (2, n))"}
diag_indices: {call: {canonical: np.array(result), any: $(n)}}
tril_indices: {call: *indices}
triu_indices: {call: *indices}
diag_indices_from: {arguments: *square, options: {}, call: {canonical: np.array(result), any: $(x)}}
tril_indices_from: {arguments: *square, options: {}, call: {canonical: np.array(result), any: $(x)}}
triu_indices_from: {arguments: *square, options: {}, call: {canonical: np.array(result), any: $(x)}}
mask_indices: {call: {numpy.*: "$(n, np.triu)", jax.*: "$(n, jax.numpy.triu)"}}
fftfreq: {family: fft}
rfftfreq: {family: fft}

hilbert_matrix: {family: linalg, aliases: [linalg.hilbert]}
invhilbert: {family: linalg}
pascal: {family: linalg}
invpascal: {family: linalg}
helmert: {family: linalg}
hadamard: {family: linalg, options: {n: [4, 8, 1]}}
dft: {family: linalg}
circulant: {family: linalg, dtypes: *floats, arguments: *vector, options: {}, call: $(x)}
toeplitz: {family: linalg, dtypes: *floats, arguments: *vector, options: {}, call: $(x)}
hankel: {family: linalg, dtypes: *floats, arguments: *vector, options: {}, call: $(x)}
fiedler: {family: linalg, dtypes: *floats, arguments: *vector, options: {}, call: $(x)}
companion: {family: linalg, dtypes: *floats, arguments: {x: {shape: N, domain: nonzero}}, options: {}, call: $(x)}
fiedler_companion: {family: linalg, dtypes: *floats, arguments: {x: {shape: N, domain: nonzero}}, options: {}, call: $(x)}
convolution_matrix: {family: linalg, dtypes: *floats, arguments: *vector, call: "$(x, n)"}
leslie: {family: linalg, dtypes: *floats, arguments: {f: {shape: "4"}, s: {shape: "3"}}, options: {}, call: "$(f, s)"}
bernoulli_numbers: {family: special, aliases: [special.bernoulli]}
