# Distributions with vectors for values, and the ones whose bounds are parameters.
defaults: {family: stats, form: whole, dtypes: [float32, float64]}

anchors:
  - &dirichlet {x: {shape: "3", domain: "[0.1, 1]", structure: simplex}, alpha: {shape: "3", domain: "(0, 1000]"}}
  - &multinomial {x: {shape: "3", dtype: int64, domain: "whole [0, 200]"}, p: {shape: "3", domain: "[0.1, 1]", structure: simplex}}
  - &normal {x: {shape: n}, mean: {shape: n}, cov: {shape: nn, structure: positive-definite}}
  - &truncated {x: "[-1, 1]", a: "[-40, -1)", b: "(1, 40]"}

dirichlet.logpdf: {dtypes: float64, arguments: *dirichlet}
dirichlet.pdf: {dtypes: float64, arguments: *dirichlet}
multinomial.logpmf: {arguments: *multinomial, call: "$(x, x.sum(), p)"}
multinomial.pmf: {arguments: *multinomial, call: "$(x, x.sum(), p)"}
multivariate_normal.logpdf: {arguments: *normal}
multivariate_normal.pdf: {arguments: *normal}

truncnorm.pdf: {form: elementwise, arguments: *truncated, formula: "npdf(x) / (ncdf(b) - ncdf(a))"}
truncnorm.logpdf: {form: elementwise, arguments: *truncated, formula: "log(npdf(x) / (ncdf(b) - ncdf(a)))"}
truncnorm.cdf: {form: elementwise, arguments: *truncated, formula: "(ncdf(x) - ncdf(a)) / (ncdf(b) - ncdf(a))"}
truncnorm.logcdf: {form: elementwise, arguments: *truncated, formula: "log((ncdf(x) - ncdf(a)) / (ncdf(b) - ncdf(a)))"}
truncnorm.sf: {form: elementwise, arguments: *truncated, formula: "(ncdf(b) - ncdf(x)) / (ncdf(b) - ncdf(a))"}
truncnorm.logsf: {form: elementwise, arguments: *truncated, formula: "log((ncdf(b) - ncdf(x)) / (ncdf(b) - ncdf(a)))"}
