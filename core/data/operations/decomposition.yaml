# Factorisations and products. A canonical form takes away the signs and orders that are free.
defaults: {family: linalg, form: whole, normwise: true, dtypes: [float32, float64], arguments: {a: {shape: nn, structure: invertible}}}

anchors:
  - &definite {a: {shape: nn, structure: positive-definite}}
  - &tall {a: {shape: Nn}}
  - &factor {a: {shape: nn, structure: lower}}
  - &factor_and_side {a: {shape: nn, structure: lower}, b: {shape: nk}}
  - &system {a: {shape: nn, structure: invertible}, b: {shape: nk}}
  - &batches {a: {shape: 2mk}, b: {shape: 2kn}}

eigvals:
  call: {canonical: "np.sort(abs(result))", any: $(a)}
eig:
  call:
    canonical: "((result[1] * result[0]) @ np.linalg.inv(result[1])).real"
    jax.lax.linalg.eig: "$(a, compute_left_eigenvectors=False)"
    any: $(a)
eigh:
  arguments: {a: {shape: nn, structure: symmetric}}
  call:
    canonical: "result[0], (result[1] * result[0]) @ result[1].T"
    jax.lax.linalg.eigh: "$(a)[::-1]"
    any: $(a)
eigh_tridiagonal:
  arguments: {d: {shape: "5"}, e: {shape: "4"}}
  call: "$(d, e, eigvals_only=True)"
svd:
  arguments: *tall
  call:
    canonical: "result[1], (result[0] * result[1]) @ result[2]"
    torch.svd: "(lambda u, s, v: (u, s, v.mT))(*$(a))"
    tensorflow.*: "(lambda s, u, v: (u, s, tensorflow.transpose(v)))(*$(a))"
    mindspore.*: "(lambda s, u, v: (u, s, v.T))(*$(a))"
    mxnet.*: "(lambda u, s, v: (v.T, s, u.T))(*$(a.T))"
    any: "$(a, full_matrices=False)"
qr:
  call: {canonical: "result[0] @ result[1], abs(result[1])", any: $(a)}
lu:
  call:
    canonical: "result[0] @ result[1] @ result[2]"
    scipy.linalg.lu: $(a)
    jax.scipy.linalg.lu: $(a)
    torch.linalg.lu: $(a)
    any: $(a)
lu_factor:
  call:
    any: "$(a)[0]"
    torch.lu: "$(a)[0]"
    tensorflow.linalg.lu: "$(a)[0]"
    paddle.linalg.lu: "$(a)[0]"
    jax.lax.linalg.lu: "$(a)[0]"
lu_solve:
  arguments: *system
  call:
    scipy.*: "$(scipy.linalg.lu_factor(a), b)"
    jax.*: "$(jax.scipy.linalg.lu_factor(a), b)"
    torch.linalg.*: "$(*torch.linalg.lu_factor(a), b)"
    torch.*: "$(b, *torch.linalg.lu_factor(a))"
    tensorflow.*: "$(*tensorflow.linalg.lu(a), b)"
    paddle.*: "$(b, *paddle.linalg.lu(a))"
    mindspore.scipy.*: "$(mindspore.scipy.linalg.lu_factor(a), b)"
lu_unpack:
  call: {torch.*: "$(*torch.linalg.lu_factor(a))", paddle.*: "$(*paddle.linalg.lu(a))"}
cho_factor:
  arguments: *definite
  call: {canonical: np.tril(result), any: "$(a, lower=True)[0]"}
cholesky_solve:
  aliases: [cho_solve]
  arguments: *factor_and_side
  call: {"*.cho_solve": "$((a, True), b)", tensorflow.*: "$(a, b)", any: "$(b, a)"}
cholesky_inverse: {aliases: [potri], arguments: *factor, call: $(a)}
lstsq:
  arguments: *system
  call: {canonical: "result[0] if several else result", any: "$(a, b)"}
tridiagonal_solve:
  arguments: {low: {shape: "4", domain: "[-1, 1]"}, middle: {shape: "4", domain: "[3, 99]"}, high: {shape: "4", domain: "[-1, 1]"}, b: {shape: 4k}}
  call:
    jax.*: "$(low.at[0].set(0), middle, high.at[-1].set(0), b)"
    tensorflow.*: "$((high, middle, low), b, 'sequence')"
solve_sylvester:
  arguments: {a: {shape: nn, structure: positive-definite}, b: {shape: nn, structure: positive-definite}, c: {shape: nn}}
schur: {call: {canonical: "result[1] @ result[0] @ result[1].T", jax.lax.linalg.schur: $(a), any: $(a)}}
rsf2csf:
  arguments: {t: {shape: nn, structure: upper}, z: {shape: nn}}
hessenberg: {call: {canonical: abs(result), jax.lax.*: {never: it returns reflectors}, any: $(a)}}
polar_decomposition: {aliases: [linalg.polar]}
geqrf: {call: {canonical: "abs(np.triu(result[0]))", any: $(a)}}
householder_product: {aliases: [orgqr], arguments: {a: {shape: "43"}, tau: {shape: "3", domain: "[1, 2]"}}}
ormqr: {arguments: {a: {shape: "43"}, tau: {shape: "3", domain: "[1, 2]"}, c: {shape: 4k}}}
qr_multiply: {arguments: {a: {shape: nn, structure: invertible}, c: {shape: kn}}, call: {canonical: "[abs(part) for part in result]", any: "$(a, c)"}}
expm_frechet: {arguments: {a: {shape: nn, domain: "[-3, 3]"}, e: {shape: nn, domain: "[-3, 3]"}}}
funm: {arguments: {a: {shape: nn, structure: symmetric, domain: "[-3, 3]"}}, call: {canonical: result.real, any: "$(a, lambda v: v * v)"}}
matrix_rank: {arguments: {a: {shape: mn, domain: "whole [0, 1]"}}}
tensorinv: {arguments: {a: {shape: "44", structure: invertible}}, call: "$(a.reshape(4, 2, 2), 1)"}
tensorsolve: {arguments: {a: {shape: "44", structure: invertible}, b: {shape: "4"}}, call: "$(a.reshape(4, 2, 2), b)"}

bmm: {aliases: [batch_matmul, batch_dot], arguments: *batches}
vecmat: {arguments: {x: {shape: m}, a: {shape: mn}}}
tensordot: {arguments: {a: {shape: mkl}, b: {shape: kln}}, call: ["$(a, b, 2)", "$(a, b, axes=2)"]}
einsum:
  arguments: {a: {shape: nn}, b: {shape: nn}}
  options: {subscripts: ["'ij,jk->ik'", "'ij,ij->i'", "'ij,kj->ikj'", "'ij,ji->'"]}
  call: "$(subscripts, a, b)"
multi_dot:
  arguments: {a: {shape: mk}, b: {shape: kl}, c: {shape: ln}}
  call: {any: "$([a, b, c])", torch.chain_matmul: "$(a, b, c)"}
khatri_rao: {arguments: {a: {shape: mk}, b: {shape: nk}}, call: "$(a, b)"}
addmm: {arguments: {c: {shape: mn}, a: {shape: mk}, b: {shape: kn}}, call: "$(c, a, b)"}
addmv: {arguments: {c: {shape: m}, a: {shape: mk}, b: {shape: k}}, call: "$(c, a, b)"}
addr: {arguments: {c: {shape: mn}, a: {shape: m}, b: {shape: n}}, call: "$(c, a, b)"}
addbmm: {arguments: {c: {shape: mn}, a: {shape: 2mk}, b: {shape: 2kn}}, call: "$(c, a, b)"}
baddbmm: {arguments: {c: {shape: 2mn}, a: {shape: 2mk}, b: {shape: 2kn}}, call: "$(c, a, b)"}
syrk: {arguments: {a: {shape: mn}}, call: {jax.lax.linalg.symmetric_product: "$(a, jax.numpy.zeros((len(a), len(a)), a.dtype), symmetrize_output=True)", any: $(a)}}
lu_pivots_to_permutation: {dtypes: int32, arguments: {pivots: {shape: "4", domain: "whole [0, 3]"}}, call: "$(pivots, 4)"}
