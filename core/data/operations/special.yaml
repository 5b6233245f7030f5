# Special functions. Orders and parameters stay within what the libraries' documents claim, and
# within what mpmath computes in reasonable time.
defaults: {family: special, arguments: {x: {names: [z]}}, smooth: true}

anchors:
  - &positive {x: "(0, inf)"}
  - &poles {x: {names: [z], points: [-2, -1, 1, 2]}}
  - &unit {x: {domain: "(0, 1)", names: [p, y], points: [0.5]}}
  - &plane [float, complex]
  - &incomplete {a: {domain: "(0, 1e9]", names: [input]}, x: {domain: "(0, inf)", names: [other]}}
  - &shapes {a: "(0, inf)", b: "(0, inf)"}
  - &order {v: {domain: "[-200, 200]", names: [nu]}, x: {domain: "(0, inf)", names: [z]}}
  - &whole_order {n: "whole [0, 100]", x: {domain: "(0, inf)", names: [z]}}
  - &degree {x: {names: [input]}, n: "whole [0, 40]"}
  - &parameter {m: {domain: "(-inf, 1)"}}
  - &amplitude {phi: real, m: "(-inf, 1)"}
  - &moderate {x: "(0, 1e4]"}
  - &carlson {x: "(0, inf)", y: "(0, inf)", z: "(0, inf)"}
  - &counts {k: "whole [0, 1e6]", m: "(0, 1e6]"}

erf: {dtypes: *plane, formula: erf(x)}
erfc: {dtypes: *plane, formula: erfc(x)}
erfcx: {formula: erfcx(x)}
erfi: {formula: erfi(x)}
erfinv: {arguments: {x: {domain: "(-1, 1)", names: [y]}}, formula: erfinv(x) if abs(x) < 0.5 else sign(x) * erfcinv(1 - abs(x))}
erfcinv: {arguments: {x: {domain: "(0, 2)", names: [y]}}, formula: erfcinv(x)}
dawsn: {aliases: [dawson], formula: "x * hyp1f1(1, 1.5, -x * x)"}
wofz: {dtypes: complex, smooth: false, formula: exp(-x * x) * erfc(-1j * x)}
ndtr: {formula: ndtr(x)}
log_ndtr: {formula: log_ndtr(x)}
ndtri: {arguments: *unit, formula: -sqrt(2) * erfcinv(2 * x)}
fresnel: {smooth: false, formula: "[fresnels(x), fresnelc(x)]"}
fresnel_sin: {formula: fresnels(x)}
fresnel_cos: {formula: fresnelc(x)}

gamma: {arguments: *poles, aliases: [tgamma], formula: gamma(x)}
rgamma: {arguments: *poles, formula: rgamma(x)}
lgamma: {arguments: *poles, aliases: [gammaln], formula: re(loggamma(x))}
loggamma: {arguments: *positive, dtypes: *plane, formula: loggamma(x)}
gammasgn: {arguments: *poles, smooth: false, where: x > 0 or x != floor(x), formula: 1 if x > 0 else 1 - 2 * (floor(x) % 2)}
digamma: {arguments: {x: {names: [z], points: [-2, -1, 1.4616321449683622]}}, aliases: [psi], formula: digamma(x)}
polygamma:
  arguments: {n: {domain: "whole [1, 12]", names: [a, m], shape: ""}, x: "(0, inf)"}
  formula: (-1)**int(n + 1) * factorial(n) * hurwitz(n + 1, x)
multigammaln:
  arguments: {x: {domain: "(1, inf)", names: [a]}}
  options: {d: {values: [3, 2], names: [p]}}
  aliases: [mvlgamma]
  formula: d * (d - 1) * log(pi) / 4 + sum(loggamma(x - mpf(j) / 2) for j in range(d))
factorial: {arguments: {x: {domain: "whole [0, inf)", names: [n]}}, smooth: false, formula: gamma(x + 1)}
beta: {arguments: *shapes, aliases: [special.beta], formula: "exp(betaln(a, b))"}
betaln: {arguments: *shapes, formula: "betaln(a, b)"}
poch: {arguments: {z: "(0, inf)", m: "[0, 1e4]"}, formula: exp(loggamma(z + m) - loggamma(z))}
binom:
  arguments: {x: {domain: "(0, inf)", names: [n]}, y: {domain: "[0, inf)", names: [k]}}
  where: y <= x
  formula: exp(-betaln(y + 1, x - y + 1)) / (x + 1)
gammainc: {arguments: *incomplete, aliases: [igamma], formula: "gamma_p(a, x)"}
gammaincc: {arguments: *incomplete, aliases: [igammac], formula: "gamma_q(a, x)"}
betainc: {arguments: {a: "(0, 1e6]", b: "(0, 1e6]", x: "(0, 1)"}, formula: "beta_i(a, b, x)"}
betaincc: {arguments: {a: "(0, 1e6]", b: "(0, 1e6]", x: "(0, 1)"}, formula: "beta_i(b, a, 1 - x)"}
gammaincinv: {arguments: {a: "(0, 1e6]", y: "(0, 1)"}, property: "gamma_p(a, result) / y - 1"}
gammainccinv: {arguments: {a: "(0, 1e6]", y: "(0, 1)"}, property: "gamma_q(a, result) / y - 1"}
betaincinv: {arguments: {a: "(0, 1e4]", b: "(0, 1e4]", y: "(0, 1)"}, property: "beta_i(a, b, result) / y - 1"}

zeta:
  arguments: {x: {domain: "(1, 200]", names: [input]}, q: {domain: "[-1000, inf)", names: [other]}}
  where: q > 0 or (x == floor(x) and q != floor(q))
  formula: hurwitz(x, q)
zetac: {arguments: {x: "[-200, 1000]"}, formula: "hurwitz(x, 2) if x > 1 else zeta(x) - 1"}
spence: {arguments: {x: {domain: "(0, inf)", names: [z]}}, formula: dilog(1 - x)}
expi: {arguments: {x: nonzero}, aliases: [expint], formula: ei(x)}
exp1: {arguments: *positive, formula: e1(x)}
expn: {arguments: {n: "whole [0, 100]", x: "(0, inf)"}, formula: "expint(int(n), x)"}
sici: {arguments: *positive, smooth: false, formula: "[si(x), ci(x)]"}
shichi: {arguments: *positive, smooth: false, formula: "[shi(x), chi(x)]"}
lambertw: {arguments: {x: {domain: "(-0.36787944117144233, inf)", names: [z]}}, formula: lambertw(x)}
wrightomega: {formula: lambertw(exp(x))}

i0: {aliases: [bessel_i0, modified_bessel_i0], formula: "besseli(0, abs(x))"}
i1: {aliases: [bessel_i1, modified_bessel_i1], formula: "sign(x) * besseli(1, abs(x))"}
i0e: {aliases: [bessel_i0e], formula: "besseli(0, abs(x)) * exp(-abs(x))"}
i1e: {aliases: [bessel_i1e], formula: "sign(x) * besseli(1, abs(x)) * exp(-abs(x))"}
j0: {aliases: [bessel_j0], formula: "besselj(0, abs(x))"}
j1: {aliases: [bessel_j1], formula: "sign(x) * besselj(1, abs(x))"}
y0: {arguments: *positive, aliases: [bessel_y0], formula: "bessely(0, x)"}
y1: {arguments: *positive, aliases: [bessel_y1], formula: "bessely(1, x)"}
k0: {arguments: *positive, aliases: [bessel_k0, modified_bessel_k0], formula: "besselk(0, x)"}
k1: {arguments: *positive, aliases: [bessel_k1, modified_bessel_k1], formula: "besselk(1, x)"}
k0e: {arguments: *positive, aliases: [bessel_k0e, scaled_modified_bessel_k0], formula: "besselk(0, x) * exp(x)"}
k1e: {arguments: *positive, aliases: [bessel_k1e, scaled_modified_bessel_k1], formula: "besselk(1, x) * exp(x)"}
jv: {arguments: *order, aliases: [jn], formula: "besselj(v, x)"}
yv: {arguments: *order, formula: "bessely(v, x)"}
iv: {arguments: *order, formula: "besseli(v, x)"}
kv: {arguments: *order, formula: "besselk(v, x)"}
jve: {arguments: *order, formula: "besselj(v, x)"}
yve: {arguments: *order, formula: "bessely(v, x)"}
ive: {arguments: *order, formula: "besseli(v, x) * exp(-x)"}
kve: {arguments: *order, formula: "besselk(v, x) * exp(x)"}
yn: {arguments: *whole_order, formula: "bessely(n, x)"}
kn: {arguments: *whole_order, formula: "besselk(n, x)"}
spherical_bessel_j0: {formula: sinc(x)}
spherical_jn: {arguments: *whole_order, formula: "sqrt(pi / 2 / x) * besselj(n + 0.5, x)"}
spherical_yn: {arguments: *whole_order, formula: "sqrt(pi / 2 / x) * bessely(n + 0.5, x)"}
spherical_in: {arguments: *whole_order, formula: "sqrt(pi / 2 / x) * besseli(n + 0.5, x)"}
spherical_kn: {arguments: *whole_order, formula: "sqrt(pi / 2 / x) * besselk(n + 0.5, x)"}
airy_ai: {formula: airyai(x)}
airy: {smooth: false, formula: "[airyai(x), airyai(x, 1), airybi(x), airybi(x, 1)]"}
struve: {arguments: *order, formula: "struveh(v, x)"}
modstruve: {arguments: *order, formula: "struvel(v, x)"}
ber: {arguments: *moderate, formula: "ber(0, x)"}
bei: {arguments: *moderate, formula: "bei(0, x)"}
ker: {arguments: *moderate, formula: "re(besselk(0, x * expjpi(0.25)))"}
kei: {arguments: *moderate, formula: "im(besselk(0, x * expjpi(0.25)))"}

hyp0f1: {arguments: {v: "(0, 1000]", x: {domain: "[-1e6, 1e6]", names: [z]}}, formula: "hyp0f1(v, x)"}
hyp1f1: {arguments: {a: "[-500, 500]", b: "(0, 500]", x: "[-1000, 1000]"}, formula: "hyp1f1(a, b, x)"}
hyp2f1:
  arguments: {a: "[-500, 500]", b: "[-500, 500]", c: "(0, 500]", x: {domain: "[-100, 1)", names: [z]}}
  formula: hyp2f1(a, b, c, x)
hyperu: {arguments: {a: "[-100, 100]", b: "[-100, 100]", x: "(0, 1e4]"}, formula: "hyperu(a, b, x)"}

ellipk: {arguments: *parameter, formula: ellipk(m)}
ellipe: {arguments: *parameter, formula: ellipe(m)}
ellipkm1: {arguments: {p: "(0, inf)"}, formula: "pi / 2 / agm(1, sqrt(p))"}
ellipkinc: {arguments: *amplitude, formula: "ellipf(phi, m)"}
ellipeinc: {arguments: *amplitude, formula: "ellipe(phi, m)"}
elliprc: {arguments: {x: "(0, inf)", y: "(0, inf)"}, formula: "elliprc(x, y)"}
elliprf: {arguments: *carlson, formula: "elliprf(x, y, z)"}
elliprd: {arguments: *carlson, formula: "elliprd(x, y, z)"}
elliprg: {arguments: *carlson, formula: "elliprg(x, y, z)"}
agm: {arguments: *shapes, formula: "agm(a, b)"}

chebyshev_t: {arguments: *degree, aliases: [chebyshev_polynomial_t, eval_chebyt], formula: "recur(n, x, lambda k, p, q: 2 * x * p - q)"}
chebyshev_u: {arguments: *degree, aliases: [chebyshev_polynomial_u, eval_chebyu], formula: "recur(n, 2 * x, lambda k, p, q: 2 * x * p - q)"}
chebyshev_v: {arguments: *degree, aliases: [chebyshev_polynomial_v], formula: "recur(n, 2 * x - 1, lambda k, p, q: 2 * x * p - q)"}
chebyshev_w: {arguments: *degree, aliases: [chebyshev_polynomial_w], formula: "recur(n, 2 * x + 1, lambda k, p, q: 2 * x * p - q)"}
shifted_chebyshev_t:
  arguments: *degree
  aliases: [shifted_chebyshev_polynomial_t, eval_sh_chebyt]
  formula: "recur(n, 2 * x - 1, lambda k, p, q: (4 * x - 2) * p - q)"
shifted_chebyshev_u:
  arguments: *degree
  aliases: [shifted_chebyshev_polynomial_u, eval_sh_chebyu]
  formula: "recur(n, 4 * x - 2, lambda k, p, q: (4 * x - 2) * p - q)"
hermite_h: {arguments: *degree, aliases: [hermite_polynomial_h, eval_hermite], formula: "recur(n, 2 * x, lambda k, p, q: 2 * x * p - 2 * k * q)"}
hermite_he: {arguments: *degree, aliases: [hermite_polynomial_he, eval_hermitenorm], formula: "recur(n, x, lambda k, p, q: x * p - k * q)"}
laguerre_l:
  arguments: *degree
  aliases: [laguerre_polynomial_l, eval_laguerre]
  formula: "recur(n, 1 - x, lambda k, p, q: ((2 * k + 1 - x) * p - k * q) / (k + 1))"
legendre_p:
  arguments: *degree
  aliases: [legendre_polynomial_p, eval_legendre]
  formula: "recur(n, x, lambda k, p, q: ((2 * k + 1) * x * p - k * q) / (k + 1))"

logit: {arguments: *unit, formula: log(x) - log1p(-x)}
entr: {arguments: *positive, formula: -x * log(x)}
rel_entr: {arguments: {x: {domain: "(0, inf)", names: [p]}, y: {domain: "(0, inf)", names: [q]}}, formula: x * log(x / y)}
special.kl_div: {arguments: {x: {domain: "(0, inf)", names: [p]}, y: {domain: "(0, inf)", names: [q]}}, formula: x * log(x / y) - x + y}
xlogy: {arguments: {x: nonzero, y: "(0, inf)"}, formula: x * log(y)}
xlog1py: {arguments: {x: nonzero, y: "(-1, inf)"}, formula: x * log1p(y)}
exprel: {formula: expm1(x) / x if x else 1}
cosm1: {formula: -2 * sin(x / 2)**2}
powm1: {arguments: {x: "(0, inf)", y: real}, formula: expm1(y * log(x))}
special.boxcox: {arguments: {x: "(0, inf)", lmbda: real}, formula: expm1(lmbda * log(x)) / lmbda if lmbda else log(x)}
boxcox1p: {arguments: {x: "(-1, inf)", lmbda: real}, formula: expm1(lmbda * log1p(x)) / lmbda if lmbda else log1p(x)}
inv_boxcox: {arguments: {y: real, lmbda: real}, where: lmbda * y > -1, formula: exp(log1p(lmbda * y) / lmbda if lmbda else y)}
inv_boxcox1p: {arguments: {y: real, lmbda: real}, where: lmbda * y > -1, formula: expm1(log1p(lmbda * y) / lmbda if lmbda else y)}
special.huber: {arguments: {delta: "(0, inf)", r: real}, formula: r * r / 2 if abs(r) <= delta else delta * (abs(r) - delta / 2)}
pseudo_huber: {arguments: {delta: "(0, inf)", r: real}, formula: r * r / (sqrt(1 + (r / delta)**2) + 1)}
sindg: {formula: sinpi(x / 180)}
cosdg: {formula: cospi(x / 180)}
tandg: {formula: sinpi(x / 180) / cospi(x / 180)}
cotdg: {formula: cospi(x / 180) / sinpi(x / 180)}

chdtr: {arguments: {v: "(0, 1e6]", x: "(0, inf)"}, formula: "gamma_p(v / 2, x / 2)"}
chdtrc: {arguments: {v: "(0, 1e6]", x: "(0, inf)"}, formula: "gamma_q(v / 2, x / 2)"}
pdtr: {arguments: *counts, formula: "gamma_q(k + 1, m)"}
pdtrc: {arguments: *counts, formula: "gamma_p(k + 1, m)"}
stdtr: {arguments: {df: "(0, 1e6]", t: real}, formula: "student_cdf(t, df)"}
fdtr: {arguments: {dfn: "(0, 1e4]", dfd: "(0, 1e4]", x: "(0, inf)"}, formula: "beta_i(dfn / 2, dfd / 2, dfn * x / (dfd + dfn * x))"}
fdtrc: {arguments: {dfn: "(0, 1e4]", dfd: "(0, 1e4]", x: "(0, inf)"}, formula: "beta_i(dfd / 2, dfn / 2, dfd / (dfd + dfn * x))"}
