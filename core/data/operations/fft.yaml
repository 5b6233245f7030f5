# Discrete transforms, with the scale of NumPy and SciPy.
defaults:
  family: fft
  form: whole
  normwise: true
  accumulates: true
  dtypes: complex
  arguments: {x: {shape: n}}

anchors:
  - &real [float32, float64]
  - &plane {x: {shape: mn}}

fft: {formula: dft(x)}
ifft: {formula: idft(x)}
rfft: {dtypes: *real, formula: "dft(x)[:len(x) // 2 + 1]"}
ihfft: {dtypes: *real, formula: "idft(x)[:len(x) // 2 + 1]"}
irfft: {where: len(x) > 1, formula: "[re(v) for v in idft(hermitian(x))]"}
hfft: {where: len(x) > 1, formula: "[re(v) for v in dft(hermitian(x))]"}
fft2: {arguments: *plane, aliases: [fft2d], formula: "both_axes(dft, x)"}
ifft2: {arguments: *plane, aliases: [ifft2d], formula: "both_axes(idft, x)"}
fftn: {arguments: *plane, formula: "both_axes(dft, x)"}
ifftn: {arguments: *plane, formula: "both_axes(idft, x)"}
rfft2: {arguments: *plane, dtypes: *real, aliases: [rfft2d], formula: "[row[:len(row) // 2 + 1] for row in both_axes(dft, x)]"}
rfftn: {arguments: *plane, dtypes: *real, formula: "[row[:len(row) // 2 + 1] for row in both_axes(dft, x)]"}
dct:
  dtypes: *real
  formula: "[2 * sum(v * cospi(k * (i + mpf(0.5)) / len(x)) for i, v in enumerate(x)) for k in range(len(x))]"
dst:
  dtypes: *real
  formula: "[2 * sum(v * sinpi((k + 1) * (i + mpf(0.5)) / len(x)) for i, v in enumerate(x)) for k in range(len(x))]"
