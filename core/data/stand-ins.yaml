# Kinds of input for APIs whose name no operation has. They are tried in this order, and the first on
# which two libraries agree is kept. Their domains are guesses, so they have no formulas.
defaults: {family: generic, form: whole, normwise: true, dtypes: [float32, float64]}

any_matrix: {arguments: {x: {shape: mn}}}
any_two_matrices: {arguments: {x: {shape: mn}, y: {shape: mn}}}
any_vector: {arguments: {x: {shape: N}}}
any_two_vectors: {arguments: {x: {shape: N}, y: {shape: N}}}
any_fraction: {arguments: {x: {shape: n, domain: "(0, 1)"}}}
any_two_fractions: {arguments: {x: {shape: n, domain: "(0, 1)"}, y: {shape: n, domain: "(0, 1)"}}}
any_square: {arguments: {x: {shape: nn, structure: positive-definite}}}
any_two_squares:
  arguments: {x: {shape: nn, structure: positive-definite}, y: {shape: nn, structure: positive-definite}}
any_three:
  arguments: {x: {shape: n, domain: "(0, 1)"}, y: {shape: n, domain: "(0, 9)"}, z: {shape: n, domain: "(0, 9)"}}
any_integers: {dtypes: int32, arguments: {x: {shape: n, domain: "whole [0, 9]"}}}
any_two_integers:
  dtypes: int32
  arguments: {x: {shape: n, domain: "whole [0, 9]"}, y: {shape: n, domain: "whole [1, 9]"}}
any_size: {dtypes: float64, arguments: {}, options: {n: [5, 4, 9, 1]}, call: $(n)}
