# Small linear algebra. A vector is a list, and a matrix a list of rows.
defaults: {family: linalg, form: whole, normwise: true, dtypes: [float32, float64, complex]}

anchors:
  - &real [float32, float64]
  - &vectors {a: {shape: n}, b: {shape: n}}
  - &matrices {a: {shape: mk}, b: {shape: kn}}
  - &matrix {a: {shape: mn}}
  - &square {a: {shape: nn}}
  - &invertible {a: {shape: nn, structure: invertible}}
  - &symmetric {a: {shape: nn, structure: symmetric}}
  - &definite {a: {shape: nn, structure: positive-definite}}

dot: {accumulates: true, arguments: *vectors, dtypes: [float, complex], formula: "dot(a, b)"}
inner: {accumulates: true, arguments: *vectors, dtypes: [float, complex], formula: "dot(a, b)"}
vdot: {accumulates: true, arguments: *vectors, dtypes: [float, complex], formula: "dot([conj(v) for v in a], b)"}
vecdot: {accumulates: true, arguments: *vectors, dtypes: float, formula: "dot(a, b)"}
outer: {accumulates: true, arguments: {a: {shape: m}, b: {shape: n}}, aliases: [ger], formula: "[[u * v for v in b] for u in a]"}
cross:
  accumulates: true
  arguments: {a: {shape: "3"}, b: {shape: "3"}}
  dtypes: *real
  formula: "[a[i - 2] * b[i - 1] - a[i - 1] * b[i - 2] for i in range(3)]"
matmul: {accumulates: true, arguments: *matrices, dtypes: [float, complex], aliases: [mm], formula: "matmul(a, b)"}
matvec: {accumulates: true, arguments: {a: {shape: mn}, b: {shape: n}}, aliases: [mv], formula: "[dot(row, b) for row in a]"}
kron:
  accumulates: true
  arguments: {a: {shape: "2m"}, b: {shape: "2n"}}
  formula: "[[u * v for u in p for v in q] for p in a for q in b]"
trace: {accumulates: true, arguments: *square, formula: "sum(row[i] for i, row in enumerate(a))"}
norm:
  arguments: {x: {shape: n, names: [a, tensor]}}
  dtypes: [float, complex]
  normwise: false
  smooth: true
  formula: length(x)
matrix_norm: {arguments: *matrix, normwise: false, formula: "length([v for row in a for v in row])"}
det: {accumulates: true, arguments: *invertible, formula: det(matrix(a))}
slogdet:
  arguments: *invertible
  dtypes: *real
  formula: "[sign(det(matrix(a))), log(abs(det(matrix(a))))]"
logdet: {arguments: *definite, dtypes: *real, formula: log(det(matrix(a)))}
inv: {arguments: *invertible, aliases: [inverse, matrix_inverse], formula: inverse(matrix(a))}
# Each library drops singular values below a cutoff of its own.
pinv:
  arguments: *invertible
  aliases: [pinverse]
  where: max(singular_values(a)) < 1000 * min(singular_values(a))
  formula: inverse(matrix(a))
solve:
  arguments: {a: {shape: nn, structure: invertible}, b: {shape: nk, names: [rhs]}}
  aliases: [matrix_solve]
  formula: inverse(matrix(a)) * matrix(b)
solve_triangular:
  arguments: {a: {shape: nn, structure: lower}, b: {shape: nk, names: [rhs]}}
  aliases: [triangular_solve]
  formula: inverse(matrix(a)) * matrix(b)
matrix_power: {accumulates: true, arguments: *square, options: {n: [3, 2, 0]}, formula: matrix(a)**n}
cholesky:
  arguments: *definite
  dtypes: *real
  formula: cholesky(matrix(a), tol=0)
  variants: {upper triangle: "cholesky(matrix(a), tol=0).T"}
eigvalsh: {arguments: *symmetric, formula: "sorted(eigh(matrix(a), eigvals_only=True))"}
svdvals: {arguments: *matrix, formula: singular_values(a)}
cond: {arguments: *invertible, aliases: [linalg.cond], formula: max(singular_values(a)) / min(singular_values(a))}
expm: {arguments: {a: {shape: nn, domain: "[-20, 20]"}}, aliases: [matrix_exp], formula: expm(matrix(a))}
sqrtm:
  arguments: *definite
  aliases: [matrix_square_root]
  property: mnorm(matrix(result)**2 - matrix(a), 1) / mnorm(matrix(a), 1)
logm:
  arguments: *definite
  property: mnorm(expm(matrix(result)) - matrix(a), 1) / mnorm(matrix(a), 1)
cov:
  family: stats
  arguments: {a: {shape: "25", names: [m, x]}}
  dtypes: *real
  formula: "[[covariance(p, q) for q in a] for p in a]"
corrcoef:
  family: stats
  arguments: {a: {shape: "25", names: [x]}}
  dtypes: *real
  formula: "[[covariance(p, q) / sqrt(covariance(p, p) * covariance(q, q)) for q in a] for p in a]"
