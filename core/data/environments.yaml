# The environments that `tenon env create NAME` makes (docs/environments.md).
#
#   about    one line for `tenon env list`
#   serves   the libraries that it is made for, as they are imported; checked once it is made
#   python   the version that conda installs
#   accepts  the versions that will do for venv, when not any from 3.9 on
#   conda    packages from conda-forge
#   pip      what stands in for them where there is no conda
#   extra    packages that come from pip either way
#
# Every environment also gets pytest and coverage.

python:
  about: NumPy, SciPy, and mpmath for the referee
  serves: [numpy, scipy, mpmath]
  python: "3.12"
  conda: [numpy, scipy, mpmath]
  pip: [numpy, scipy, mpmath]

torch:
  about: PyTorch for the CPU
  serves: [torch]
  python: "3.12"
  conda: [pytorch-cpu, numpy, scipy, mpmath]
  pip: [torch, numpy, scipy, mpmath]

jax:
  about: JAX for the CPU
  serves: [jax]
  python: "3.12"
  conda: [jax, "jaxlib=*=cpu*", numpy, scipy, mpmath]
  pip: [jax, numpy, scipy, mpmath]

tensorflow:
  about: TensorFlow and Keras for the CPU
  serves: [tensorflow, keras]
  python: "3.12"
  conda: [tensorflow-cpu, keras, scipy, mpmath]
  pip: [tensorflow, keras, scipy, mpmath]

torch-1.13:
  about: PyTorch 1.13, as in the published benchmark
  serves: [torch]
  python: "3.10"
  accepts: ["3.10", "3.9"]
  conda: [pytorch-cpu=1.13, numpy<2, scipy]
  pip: [torch==1.13.*, numpy<2, scipy]

tensorflow-2.9:
  about: TensorFlow 2.9, as in the published benchmark
  serves: [tensorflow]
  python: "3.9"
  accepts: ["3.9", "3.10"]
  conda: [tensorflow-cpu=2.9, numpy<1.24, scipy]
  pip: [tensorflow-cpu==2.9.*, numpy<1.24, scipy]
