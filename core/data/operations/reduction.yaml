# Reductions, scans and statistics along an axis.
defaults: {family: reduction, form: lanes, arguments: {x: real}, options: {axis: [-1, 0]}}

anchors:
  - &positive {x: "(0, inf)"}
  - &ordered [float, integer]
  - &spread {axis: [-1, 0], ddof: {values: [0, 1], names: [correction]}}
  - &quantile {axis: [-1, 0], q: [0.25, 0.9]}
  - &percentile {axis: [-1, 0], q: [25, 90]}

sum: {accumulates: true, dtypes: [float, complex, int32, int64], smooth: true, aliases: [reduce_sum], formula: sum(x)}
nansum: {accumulates: true, formula: sum(x)}
prod: {accumulates: true, dtypes: [float, complex, int64], smooth: true, aliases: [reduce_prod, product], formula: prod(x)}
nanprod: {accumulates: true, formula: prod(x)}
mean: {dtypes: [float, complex], smooth: true, aliases: [reduce_mean], formula: mean(x)}
nanmean: {formula: mean(x)}
average: {formula: mean(x)}
var:
  options: *spread
  smooth: true
  aliases: [reduce_variance, variance]
  formula: variance(x, ddof)
  variants: {always the sample variance: "variance(x, 1)"}
nanvar: {options: *spread, formula: "variance(x, ddof)"}
std:
  options: *spread
  smooth: true
  aliases: [reduce_std]
  formula: sqrt(variance(x, ddof))
  variants: {always the sample deviation: "sqrt(variance(x, 1))"}
nanstd: {options: *spread, formula: "sqrt(variance(x, ddof))"}
max: {dtypes: *ordered, aliases: [amax, reduce_max], formula: max(x)}
min: {dtypes: *ordered, aliases: [amin, reduce_min], formula: min(x)}
nanmax: {formula: max(x)}
nanmin: {formula: min(x)}
ptp: {formula: max(x) - min(x)}
argmax: {dtypes: *ordered, where: x.count(max(x)) == 1, formula: x.index(max(x))}
argmin: {dtypes: *ordered, where: x.count(min(x)) == 1, formula: x.index(min(x))}
nanargmax: {where: x.count(max(x)) == 1, formula: x.index(max(x))}
nanargmin: {where: x.count(min(x)) == 1, formula: x.index(min(x))}
all: {dtypes: bool, aliases: [reduce_all], formula: all(x)}
any: {dtypes: bool, aliases: [reduce_any], formula: any(x)}
count_nonzero: {dtypes: *ordered, formula: sum(v != 0 for v in x)}
median: {formula: "quantile(x, 0.5)", variants: {lower middle: "sorted(x)[(len(x) - 1) // 2]"}}
nanmedian: {formula: "quantile(x, 0.5)", variants: {lower middle: "sorted(x)[(len(x) - 1) // 2]"}}
quantile: {options: *quantile, normwise: true, formula: "quantile(x, q)"}
nanquantile: {options: *quantile, normwise: true, formula: "quantile(x, q)"}
percentile: {options: *percentile, normwise: true, formula: "quantile(x, mpf(q) / 100)"}
nanpercentile: {options: *percentile, normwise: true, formula: "quantile(x, mpf(q) / 100)"}
logsumexp: {smooth: true, aliases: [reduce_logsumexp], formula: logsumexp(x)}
logmeanexp: {formula: logsumexp(x) - log(len(x))}
vector_norm:
  family: linalg
  dtypes: [float, complex]
  smooth: true
  aliases: [reduce_euclidean_norm]
  formula: length(x)
trapezoid: {accumulates: true, aliases: [trapz], where: len(x) > 1, formula: "sum(x) - (x[0] + x[-1]) / 2"}

cumsum: {accumulates: true, dtypes: [float, complex, int64], smooth: true, aliases: [cumulative_sum], formula: "scan(x, sum)"}
nancumsum: {accumulates: true, formula: "scan(x, sum)"}
cumprod: {accumulates: true, dtypes: [float, complex], smooth: true, aliases: [cumulative_prod], formula: "scan(x, prod)"}
nancumprod: {accumulates: true, formula: "scan(x, prod)"}
cummax: {dtypes: *ordered, formula: "scan(x, max)"}
cummin: {dtypes: *ordered, formula: "scan(x, min)"}
logcumsumexp: {smooth: true, aliases: [cumlogsumexp, cumulative_logsumexp], formula: "scan(x, logsumexp)"}
diff: {dtypes: [float, signed], formula: "[b - a for a, b in zip(x, x[1:])]"}
sort: {dtypes: *ordered, formula: sorted(x)}

gmean: {family: stats, arguments: *positive, formula: "exp(mean([log(v) for v in x]))"}
hmean: {family: stats, arguments: *positive, formula: "1 / mean([1 / v for v in x])"}
sem: {family: stats, formula: "sqrt(variance(x, 1) / len(x))"}
variation: {family: stats, formula: "sqrt(variance(x, 0)) / mean(x)"}
zscore: {family: stats, normwise: true, formula: "[(v - mean(x)) / sqrt(variance(x, 0)) for v in x]"}
skew: {family: stats, formula: "moment(x, 3) / moment(x, 2)**1.5"}
kurtosis: {family: stats, formula: "moment(x, 4) / moment(x, 2)**2 - 3"}
stats.entropy: {family: stats, arguments: {x: {domain: "(0, inf)", names: [pk]}}, formula: -sum(v / sum(x) * log(v / sum(x)) for v in x)}
