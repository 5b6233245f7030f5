# Windows, filters, and transforms beyond the plain ones of fft.yaml.
defaults: {family: signal, form: whole, normwise: true, dtypes: [float32, float64], arguments: {x: {shape: N}}}

anchors:
  - &length {n: [6, 7, 2, 33]}
  - &symmetric {"*_window": "$(n, periodic=False)", any: $(n)}
  - &filtered {x: {shape: N}, y: {shape: "3"}}
  - &filtered2d {x: {shape: HW}, y: {shape: "33"}}
  - &mode {mode: ["'full'", "'valid'", "'same'"]}
  - &matrix {x: {shape: mN}}
  - &cube {x: {shape: 3m4}}

hann: {aliases: [hanning, hann_window], dtypes: float64, arguments: {}, options: *length, call: *symmetric}
hamming_window:
  aliases: [hamming]
  dtypes: float64
  arguments: {}
  options: *length
  call: *symmetric
bartlett: {aliases: [bartlett_window], dtypes: float64, arguments: {}, options: *length, call: *symmetric}
blackman: {aliases: [blackman_window], dtypes: float64, arguments: {}, options: *length, call: *symmetric}
nuttall: {dtypes: float64, arguments: {}, options: *length, call: $(n)}
cosine_window: {aliases: [windows.cosine], dtypes: float64, arguments: {}, options: *length, call: $(n)}
exponential_window: {aliases: [windows.exponential], dtypes: float64, arguments: {}, options: *length, call: "$(n, tau=2.0)"}
gaussian_window: {aliases: [windows.gaussian], dtypes: float64, arguments: {}, options: *length, call: "$(n, std=2.0)"}
general_cosine: {dtypes: float64, arguments: {}, options: *length, call: "$(n, a=[0.5, 0.3, 0.2])"}
general_hamming: {dtypes: float64, arguments: {}, options: *length, call: "$(n, alpha=0.6)"}
kaiser:
  aliases: [kaiser_window]
  dtypes: float64
  arguments: {}
  options: {n: [6, 7, 33], beta: [4.0, 14.0]}
  call: {tensorflow.*: "$(n, beta)", "*_window": "$(n, False, beta)", any: "$(n, beta=beta)"}
kaiser_bessel_derived: {aliases: [kaiser_bessel_derived_window], dtypes: float64, arguments: {}, options: {n: [6, 32]}, call: "$(n, 4.0)"}

convolve: {arguments: *filtered, options: *mode}
correlate: {arguments: *filtered, options: *mode}
fftconvolve: {arguments: *filtered, options: *mode}
convolve2d: {arguments: *filtered2d, options: *mode}
correlate2d: {arguments: *filtered2d, options: *mode}
detrend: {}
unwrap: {arguments: {x: {shape: N, domain: "[-20, 20]"}}}
welch: {call: "$(x, nperseg=4)"}
csd: {arguments: {x: {shape: N}, y: {shape: N}}, call: "$(x, y, nperseg=4)"}
# SciPy's and JAX's are scaled and padded; the others take frames as they come.
scaled_stft:
  call: {scipy.signal.stft: "$(x, nperseg=4)[2]", jax.scipy.signal.stft: "$(x, nperseg=4)[2]"}
scaled_istft:
  dtypes: complex
  arguments: {x: {shape: 3N}}
  call: {scipy.signal.istft: "$(x, nperseg=4)[1]", jax.scipy.signal.istft: "$(x, nperseg=4)[1]"}
stft:
  call:
    torch.*: "$(x, 4, 2, center=False, return_complex=True)"
    tensorflow.*: "tensorflow.transpose($(x, 4, 2, window_fn=None))"
    keras.*: "tensorflow.transpose(tensorflow.complex(*$(x, 4, 2, 4, window=None, center=False)))"
    any: "$(x, 4, 2, center=False)"
istft:
  dtypes: complex
  arguments: {x: {shape: 3N}}
  call: {keras.*: {never: it does not divide by the overlap of its windows}, any: "$(x, 4, 2)"}
frame:
  aliases: [extract_sequences]
  call: {paddle.*: "$(x, 4, 2, axis=0)", any: "$(x, 4, 2)"}
overlap_add:
  aliases: [overlap_and_add]
  arguments: {x: {shape: m4}}
  call: {paddle.*: "$(x, 2, axis=0)", any: "$(x, 2)"}

fftshift: {family: fft, arguments: *matrix}
ifftshift: {family: fft, arguments: *matrix}
irfft2: {family: fft, aliases: [irfft2d], dtypes: complex, arguments: *matrix}
irfftn: {family: fft, aliases: [irfft3d], dtypes: complex, arguments: *cube}
hfft2: {family: fft, dtypes: complex, arguments: *matrix}
hfftn: {family: fft, dtypes: complex, arguments: *cube}
ihfft2: {family: fft, arguments: *matrix}
ihfftn: {family: fft, arguments: *cube}
idct: {family: fft, call: "$(x, norm='ortho')"}
dctn: {family: fft, arguments: *matrix}
idctn: {family: fft, arguments: *matrix}
