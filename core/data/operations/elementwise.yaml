# Arithmetic and the elementary functions. docs/operations.md describes the format.
defaults: {family: elementwise, arguments: {x: real}, dtypes: [float, complex], smooth: true}

anchors:
  - &pair {x: real, y: real}
  - &divisor {x: real, y: nonzero}
  - &angle {x: {points: [1.5707963267948966, 3.141592653589793]}}
  - &halves {x: {points: [-0.5, 0.5, 1.5, 2.5]}}
  - &numbers [float, complex, integer]
  - &ordered [float, integer]
  - &bits [integer, bool]

add: {arguments: *pair, dtypes: *numbers, aliases: [add_v2], formula: x + y}
subtract: {arguments: *pair, dtypes: *numbers, aliases: [sub], formula: x - y}
multiply: {arguments: *pair, dtypes: *numbers, aliases: [mul], formula: x * y}
divide: {arguments: *divisor, aliases: [div, true_divide, truediv, realdiv, real_div], formula: x / y}
divide_no_nan: {arguments: *pair, dtypes: float, aliases: [div_no_nan], formula: x / y if y else 0}
multiply_no_nan: {arguments: *pair, dtypes: float, aliases: [mul_no_nan], formula: x * y}
xdivy: {arguments: *divisor, formula: x / y}
floor_divide:
  arguments: *divisor
  dtypes: *ordered
  smooth: false
  exact: true
  aliases: [floordiv]
  formula: (x - x % y) // y if isinstance(x, int) else floor(x / y)
remainder: {arguments: *divisor, dtypes: *ordered, smooth: false, exact: true, aliases: [mod, floormod], formula: x % y}
fmod:
  arguments: *divisor
  dtypes: *ordered
  smooth: false
  exact: true
  aliases: [rem, truncatemod]
  formula: abs(x) % abs(y) * (-1 if x < 0 else 1)
negative: {dtypes: [float, complex, signed], aliases: [neg], formula: -x}
positive: {dtypes: *numbers, formula: x}
abs: {dtypes: [float, complex, signed], aliases: [absolute], formula: abs(x)}
fabs: {dtypes: float, formula: abs(x)}
sign: {dtypes: [float, signed], smooth: false, aliases: [sgn], formula: (x > 0) - (x < 0)}
reciprocal: {arguments: {x: nonzero}, formula: 1 / x}
reciprocal_no_nan: {dtypes: float, formula: 1 / x if x else 0}
square: {dtypes: *numbers, formula: x * x}
squared_difference: {arguments: *pair, dtypes: float, formula: (x - y)**2}
sqrt: {arguments: {x: "[0, inf)"}, formula: sqrt(x)}
rsqrt: {arguments: {x: "(0, inf)"}, formula: 1 / sqrt(x)}
cbrt: {dtypes: float, formula: sign(x) * cbrt(abs(x))}
rcbrt: {arguments: {x: nonzero}, dtypes: float, formula: sign(x) / cbrt(abs(x))}
power: {arguments: {x: "(0, inf)", y: {names: [exponent]}}, dtypes: float, aliases: [pow], formula: x**y}
float_power: {arguments: {x: "(0, inf)", y: {names: [exponent]}}, dtypes: float, formula: x**y}
hypot: {arguments: *pair, dtypes: float, formula: sqrt(x * x + y * y)}
ldexp:
  arguments: {x: real, n: {domain: "whole [-300, 300]", dtype: int32, names: [other, x2, y]}}
  dtypes: float
  smooth: false
  formula: ldexp(x, n)
lerp:
  arguments: {x: {names: [start]}, y: {names: [end]}, weight: "[0, 1]"}
  dtypes: float
  formula: x + weight * (y - x)
addcmul: {accumulates: true, arguments: {x: real, tensor1: real, tensor2: real}, dtypes: float, formula: x + tensor1 * tensor2}
addcdiv: {accumulates: true, arguments: {x: real, tensor1: real, tensor2: nonzero}, dtypes: float, formula: x + tensor1 / tensor2}

exp: {formula: exp(x)}
exp2: {formula: 2**x}
exp10: {dtypes: float, formula: 10**x}
expm1: {formula: expm1(x)}
log: {arguments: {x: "(0, inf)"}, formula: log(x)}
log2: {arguments: {x: "(0, inf)"}, formula: log(x) / ln2}
log10: {arguments: {x: "(0, inf)"}, formula: log(x) / ln10}
log1p: {arguments: {x: "(-1, inf)"}, formula: log1p(x)}
logaddexp: {arguments: *pair, dtypes: float, formula: "logsumexp([x, y])"}
logaddexp2: {arguments: *pair, dtypes: float, formula: "logsumexp([x * ln2, y * ln2]) / ln2"}

sin: {arguments: *angle, formula: sin(x)}
cos: {arguments: *angle, formula: cos(x)}
tan: {arguments: *angle, formula: tan(x)}
asin: {arguments: {x: "[-1, 1]"}, aliases: [arcsin], formula: asin(x)}
acos: {arguments: {x: "[-1, 1]"}, aliases: [arccos], formula: acos(x)}
atan: {aliases: [arctan], formula: atan(x)}
atan2: {arguments: *pair, dtypes: float, aliases: [arctan2], formula: "atan2(x, y)"}
sinh: {formula: sinh(x)}
cosh: {formula: cosh(x)}
tanh: {formula: tanh(x)}
asinh: {aliases: [arcsinh], formula: asinh(x)}
acosh: {arguments: {x: "[1, inf)"}, aliases: [arccosh], formula: acosh(x)}
atanh: {arguments: {x: "(-1, 1)"}, aliases: [arctanh], formula: atanh(x)}
sinc: {formula: sincpi(x)}
deg2rad: {dtypes: float, aliases: [radians], formula: x * pi / 180}
rad2deg: {dtypes: float, aliases: [degrees], formula: x * 180 / pi}

floor: {dtypes: float, smooth: false, formula: floor(x)}
ceil: {dtypes: float, smooth: false, formula: ceil(x)}
trunc: {dtypes: float, smooth: false, aliases: [fix], formula: sign(x) * floor(abs(x))}
frac: {dtypes: float, smooth: false, formula: x - sign(x) * floor(abs(x))}
round:
  arguments: *halves
  dtypes: float
  smooth: false
  aliases: [around]
  formula: nint(x)
  variants: {halves away from zero: sign(x) * floor(abs(x) + 0.5)}
rint: {arguments: *halves, dtypes: float, smooth: false, formula: nint(x)}
modf: {dtypes: float, smooth: false, formula: "[x - sign(x) * floor(abs(x)), sign(x) * floor(abs(x))]"}
frexp: {dtypes: float, smooth: false, formula: list(frexp(x))}
copysign: {arguments: *divisor, dtypes: float, formula: abs(x) * sign(y)}
heaviside:
  arguments: {x: real, y: {names: [values]}}
  dtypes: float
  smooth: false
  formula: y if x == 0 else int(x > 0)
maximum: {arguments: *pair, dtypes: *ordered, aliases: [lax.max], formula: "max(x, y)"}
minimum: {arguments: *pair, dtypes: *ordered, aliases: [lax.min], formula: "min(x, y)"}
fmax: {arguments: *pair, dtypes: *ordered, formula: "max(x, y)"}
fmin: {arguments: *pair, dtypes: *ordered, formula: "min(x, y)"}
clip:
  arguments:
    x: {names: [t, a, input, operand]}
    low: {domain: "(-inf, 0)", names: [min, a_min, x_min, clip_value_min]}
    high: {domain: "(0, inf)", names: [max, a_max, x_max, clip_value_max]}
  dtypes: [float, signed]
  aliases: [clamp, clip_by_value]
  where: low <= high
  formula: min(max(x, low), high)

real: {smooth: false, formula: re(x)}
imag: {smooth: false, formula: im(x)}
conj: {smooth: false, aliases: [conjugate, conj_physical], formula: conj(x)}
angle: {smooth: false, formula: arg(x)}

gcd: {arguments: *pair, dtypes: integer, smooth: false, formula: "gcd(x, y)"}
lcm: {arguments: *pair, dtypes: integer, smooth: false, formula: "abs(x * y) // gcd(x, y) if x else 0"}
bitwise_and: {arguments: *pair, dtypes: *bits, smooth: false, formula: x & y}
bitwise_or: {arguments: *pair, dtypes: *bits, smooth: false, formula: x | y}
bitwise_xor: {arguments: *pair, dtypes: *bits, smooth: false, formula: x ^ y}
bitwise_not: {dtypes: signed, smooth: false, aliases: [invert, bitwise_invert], formula: ~x}
left_shift:
  arguments: {x: "[0, inf)", y: "whole [0, 7]"}
  dtypes: integer
  smooth: false
  aliases: [bitwise_left_shift, shift_left]
  formula: x << y
right_shift:
  arguments: {x: real, y: "whole [0, 7]"}
  dtypes: integer
  smooth: false
  aliases: [bitwise_right_shift, shift_right_arithmetic]
  where: x >= 0 or y == 0
  formula: x >> y
bitwise_count:
  arguments: {x: "[0, inf)"}
  dtypes: integer
  smooth: false
  aliases: [population_count]
  formula: bin(x).count("1")
