# Probability distributions in their standard form, without location and scale.
defaults: {family: stats, smooth: true}

anchors:
  - &quantile {q: {domain: "(0, 1)", names: [p, x], points: [0.5]}}
  - &norm {x: real}
  - &t {x: real, df: "(0, 1e9]"}
  - &cauchy {x: real}
  - &laplace {x: real}
  - &logistic {x: real}
  - &expon {x: "(0, inf)"}
  - &gumbel_r {x: "[-700, inf)"}
  - &gumbel_l {x: "(-inf, 700]"}
  - &gamma {x: "(0, inf)", a: "(0, 1e9]"}
  - &chi2 {x: "(0, inf)", df: "(0, 1e9]"}
  - &beta {x: "(0, 1)", a: "(0, 1e6]", b: "(0, 1e6]"}
  - &pareto {x: "(1, inf)", b: "(0, 1e6]"}
  - &gennorm {x: real, beta: "[0.1, 20]"}
  - &vonmises {x: "[-3.14, 3.14]", kappa: "(0, 1e9]"}
  - &wrapcauchy {x: "[0, 6.28]", c: "(0, 1)"}
  - &poisson {k: "whole [0, 1e9]", mu: "(0, 1e9]"}
  - &bernoulli {k: "whole [0, 1]", p: "(0, 1)"}
  - &geom {k: "whole [1, 1e9]", p: "(0, 1)"}
  - &binom {k: "whole [0, 1e7]", n: "whole [1, 1e7]", p: "(0, 1)"}
  - &nbinom {k: "whole [0, 1e7]", n: "whole [1, 1e7]", p: "(0, 1)"}
  - &betabinom {k: "whole [0, 1e6]", n: "whole [1, 1e6]", a: "(0, 1e6]", b: "(0, 1e6]"}

norm.logpdf: {arguments: *norm, formula: "-x * x / 2 - log(2 * pi) / 2"}
norm.pdf: {arguments: *norm, formula: "exp(-x * x / 2 - log(2 * pi) / 2)"}
norm.cdf: {arguments: *norm, formula: "ndtr(x)"}
norm.sf: {arguments: *norm, formula: "ndtr(-x)"}
norm.logcdf: {arguments: *norm, formula: "log_ndtr(x)"}
norm.logsf: {arguments: *norm, formula: "log_ndtr(-x)"}
norm.ppf: {arguments: *quantile, formula: "-sqrt(2) * erfcinv(2 * q)"}
norm.isf: {arguments: *quantile, formula: "-(-sqrt(2) * erfcinv(2 * q))"}

t.logpdf:
  arguments: *t
  formula: "-betaln(df / 2, 0.5) - log(df) / 2 - (df + 1) / 2 * log1p(x * x / df)"
t.pdf:
  arguments: *t
  formula: "exp(-betaln(df / 2, 0.5) - log(df) / 2 - (df + 1) / 2 * log1p(x * x / df))"
t.cdf: {arguments: *t, formula: "student_cdf(x, df)"}
t.sf: {arguments: *t, formula: "student_cdf(-x, df)"}

cauchy.logpdf: {arguments: *cauchy, formula: "-log(pi) - log1p(x * x)"}
cauchy.pdf: {arguments: *cauchy, formula: "exp(-log(pi) - log1p(x * x))"}
cauchy.cdf: {arguments: *cauchy, formula: "atan2(1, -x) / pi"}
cauchy.sf: {arguments: *cauchy, formula: "atan2(1, x) / pi"}
cauchy.ppf: {arguments: *quantile, formula: "-cospi(q) / sinpi(q)"}
cauchy.isf: {arguments: *quantile, formula: "-(-cospi(q) / sinpi(q))"}

laplace.logpdf: {arguments: *laplace, formula: "-abs(x) - ln2"}
laplace.pdf: {arguments: *laplace, formula: "exp(-abs(x) - ln2)"}
laplace.cdf: {arguments: *laplace, formula: "exp(x) / 2 if x < 0 else 1 - exp(-x) / 2"}

logistic.logpdf: {arguments: *logistic, formula: "-softplus(x) - softplus(-x)"}
logistic.pdf: {arguments: *logistic, formula: "exp(-softplus(x) - softplus(-x))"}
logistic.cdf: {arguments: *logistic, formula: "1 / (1 + exp(-x))"}
logistic.sf: {arguments: *logistic, formula: "1 / (1 + exp(x))"}
logistic.ppf: {arguments: *quantile, formula: "log(q) - log1p(-q)"}
logistic.isf: {arguments: *quantile, formula: "-(log(q) - log1p(-q))"}

expon.logpdf: {arguments: *expon, formula: "-x"}
expon.pdf: {arguments: *expon, formula: "exp(-x)"}
expon.cdf: {arguments: *expon, formula: "-expm1(-x)"}
expon.sf: {arguments: *expon, formula: "exp(-x)"}
expon.logcdf: {arguments: *expon, formula: "log_share(-expm1(-x), exp(-x))"}
expon.logsf: {arguments: *expon, formula: "log_share(exp(-x), -expm1(-x))"}
expon.ppf: {arguments: *quantile, formula: "-log1p(-q)"}

gumbel_r.logpdf: {arguments: *gumbel_r, formula: "-x - exp(-x)"}
gumbel_r.pdf: {arguments: *gumbel_r, formula: "exp(-x - exp(-x))"}
gumbel_r.cdf: {arguments: *gumbel_r, formula: "exp(-exp(-x))"}
gumbel_r.sf: {arguments: *gumbel_r, formula: "-expm1(-exp(-x))"}
gumbel_r.logcdf: {arguments: *gumbel_r, formula: "log_share(exp(-exp(-x)), -expm1(-exp(-x)))"}
gumbel_r.logsf: {arguments: *gumbel_r, formula: "log_share(-expm1(-exp(-x)), exp(-exp(-x)))"}
gumbel_r.ppf: {arguments: *quantile, formula: "-log(-log(q))"}

gumbel_l.logpdf: {arguments: *gumbel_l, formula: "x - exp(x)"}
gumbel_l.pdf: {arguments: *gumbel_l, formula: "exp(x - exp(x))"}
gumbel_l.cdf: {arguments: *gumbel_l, formula: "-expm1(-exp(x))"}
gumbel_l.sf: {arguments: *gumbel_l, formula: "exp(-exp(x))"}
gumbel_l.logcdf: {arguments: *gumbel_l, formula: "log_share(-expm1(-exp(x)), exp(-exp(x)))"}
gumbel_l.logsf: {arguments: *gumbel_l, formula: "log_share(exp(-exp(x)), -expm1(-exp(x)))"}
gumbel_l.ppf: {arguments: *quantile, formula: "log(-log1p(-q))"}

gamma.logpdf: {arguments: *gamma, formula: "(a - 1) * log(x) - x - loggamma(a)"}
gamma.pdf: {arguments: *gamma, formula: "exp((a - 1) * log(x) - x - loggamma(a))"}
gamma.cdf: {arguments: *gamma, formula: "gamma_p(a, x)"}
gamma.sf: {arguments: *gamma, formula: "gamma_q(a, x)"}
gamma.logcdf: {arguments: *gamma, formula: "log_share(gamma_p(a, x), gamma_q(a, x))"}
gamma.logsf: {arguments: *gamma, formula: "log_share(gamma_q(a, x), gamma_p(a, x))"}

chi2.logpdf:
  arguments: *chi2
  formula: "(df / 2 - 1) * log(x / 2) - x / 2 - loggamma(df / 2) - ln2"
chi2.pdf:
  arguments: *chi2
  formula: "exp((df / 2 - 1) * log(x / 2) - x / 2 - loggamma(df / 2) - ln2)"
chi2.cdf: {arguments: *chi2, formula: "gamma_p(df / 2, x / 2)"}
chi2.sf: {arguments: *chi2, formula: "gamma_q(df / 2, x / 2)"}
chi2.logcdf:
  arguments: *chi2
  formula: "log_share(gamma_p(df / 2, x / 2), gamma_q(df / 2, x / 2))"
chi2.logsf: {arguments: *chi2, formula: "log_share(gamma_q(df / 2, x / 2), gamma_p(df / 2, x / 2))"}

beta.logpdf: {arguments: *beta, formula: "(a - 1) * log(x) + (b - 1) * log1p(-x) - betaln(a, b)"}
beta.pdf: {arguments: *beta, formula: "exp((a - 1) * log(x) + (b - 1) * log1p(-x) - betaln(a, b))"}
beta.cdf: {arguments: *beta, formula: "beta_i(a, b, x)"}
beta.sf: {arguments: *beta, formula: "beta_i(b, a, 1 - x)"}
beta.logcdf: {arguments: *beta, formula: "log_share(beta_i(a, b, x), beta_i(b, a, 1 - x))"}
beta.logsf: {arguments: *beta, formula: "log_share(beta_i(b, a, 1 - x), beta_i(a, b, x))"}

pareto.logpdf: {arguments: *pareto, formula: "log(b) - (b + 1) * log(x)"}
pareto.pdf: {arguments: *pareto, formula: "exp(log(b) - (b + 1) * log(x))"}
pareto.cdf: {arguments: *pareto, formula: "-expm1(-b * log(x))"}
pareto.sf: {arguments: *pareto, formula: "x**-b"}
pareto.logcdf: {arguments: *pareto, formula: "log_share(-expm1(-b * log(x)), x**-b)"}
pareto.logsf: {arguments: *pareto, formula: "log_share(x**-b, -expm1(-b * log(x)))"}

gennorm.logpdf: {arguments: *gennorm, formula: "log(beta / 2) - loggamma(1 / beta) - abs(x)**beta"}
gennorm.pdf:
  arguments: *gennorm
  formula: "exp(log(beta / 2) - loggamma(1 / beta) - abs(x)**beta)"
gennorm.cdf:
  arguments: *gennorm
  formula: "(lambda tail: tail if x < 0 else 1 - tail)(gamma_q(1 / beta, abs(x)**beta) / 2)"

vonmises.logpdf: {arguments: *vonmises, formula: "kappa * cos(x) - log(2 * pi * besseli(0, kappa))"}
vonmises.pdf:
  arguments: *vonmises
  formula: "exp(kappa * cos(x) - log(2 * pi * besseli(0, kappa)))"

wrapcauchy.logpdf:
  arguments: *wrapcauchy
  formula: "log((1 - c * c) / (2 * pi * (1 + c * c - 2 * c * cos(x))))"
wrapcauchy.pdf:
  arguments: *wrapcauchy
  formula: "exp(log((1 - c * c) / (2 * pi * (1 + c * c - 2 * c * cos(x)))))"

poisson.logpmf: {arguments: *poisson, formula: "k * log(mu) - mu - loggamma(k + 1)"}
poisson.pmf: {arguments: *poisson, formula: "exp(k * log(mu) - mu - loggamma(k + 1))"}
poisson.cdf: {arguments: *poisson, formula: "gamma_q(k + 1, mu)"}

bernoulli.logpmf: {arguments: *bernoulli, formula: "log(p) if k else log1p(-p)"}
bernoulli.pmf: {arguments: *bernoulli, formula: "exp(log(p) if k else log1p(-p))"}

geom.logpmf: {arguments: *geom, formula: "(k - 1) * log1p(-p) + log(p)"}
geom.pmf: {arguments: *geom, formula: "exp((k - 1) * log1p(-p) + log(p))"}

binom.logpmf:
  arguments: *binom
  where: k <= n
  formula: "k * log(p) + (n - k) * log1p(-p) - betaln(k + 1, n - k + 1) - log(n + 1)"
binom.pmf:
  arguments: *binom
  where: k <= n
  formula: "exp(k * log(p) + (n - k) * log1p(-p) - betaln(k + 1, n - k + 1) - log(n + 1))"

nbinom.logpmf:
  arguments: *nbinom
  formula: "n * log(p) + k * log1p(-p) - betaln(k + 1, n) - log(n + k)"
nbinom.pmf:
  arguments: *nbinom
  formula: "exp(n * log(p) + k * log1p(-p) - betaln(k + 1, n) - log(n + k))"

betabinom.logpmf:
  arguments: *betabinom
  where: k <= n
  formula: "betaln(k + a, n - k + b) - betaln(a, b) - betaln(k + 1, n - k + 1) - log(n + 1)"
betabinom.pmf:
  arguments: *betabinom
  where: k <= n
  formula: "exp(betaln(k + a, n - k + b) - betaln(a, b) - betaln(k + 1, n - k + 1) - log(n + 1))"
