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
#   without_gpu  more arguments for each installer, on a machine that has no GPU
#   tool         it serves tenon itself: it is made with uv or pip, when it is first needed
#
# Every environment but a tool also gets pytest and coverage.

python:
  about: NumPy, SciPy, and mpmath for the referee
  serves: [numpy, scipy, mpmath]
  python: "3.12"
  conda: [numpy, scipy, mpmath]
  pip: [numpy, scipy, mpmath]

torch:
  about: PyTorch
  serves: [torch]
  python: "3.12"
  conda: [pytorch, numpy, scipy, mpmath]
  pip: [torch, numpy, scipy, mpmath]
  without_gpu: &torch_for_the_cpu
    conda: [pytorch-cpu]
    uv: [--torch-backend=cpu]
    pip: ["--extra-index-url=https://download.pytorch.org/whl/cpu"]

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
  # Parts of it import pkg_resources, which later releases of setuptools lack.
  conda: [pytorch-cpu=1.13, numpy<2, scipy, setuptools<81]
  pip: [torch==1.13.*, numpy<2, scipy, setuptools<81]
  without_gpu: *torch_for_the_cpu

tensorflow-2.9:
  about: TensorFlow 2.9, as in the published benchmark
  serves: [tensorflow]
  python: "3.9"
  accepts: ["3.9", "3.10"]
  conda: [tensorflow-cpu=2.9, numpy<1.24, scipy]
  pip: [tensorflow-cpu==2.9.*, numpy<1.24, scipy]

paddle:
  about: PaddlePaddle for the CPU
  serves: [paddle]
  python: "3.11"
  accepts: ["3.11", "3.12", "3.10", "3.9"]
  conda: [numpy=1.26, scipy, mpmath, setuptools, libgomp]
  pip: [numpy==1.26.*, scipy, mpmath, setuptools]
  extra: [paddlepaddle==3.3.1]

mindspore:
  about: MindSpore for the CPU
  serves: [mindspore]
  python: "3.11"
  accepts: ["3.11", "3.10", "3.9"]
  conda: [numpy=1.26, scipy, mpmath, setuptools]
  pip: [numpy==1.26.*, scipy, mpmath, setuptools]
  extra: [mindspore==2.7.1]

# These two read names that NumPy 1.24 removed.
mxnet:
  about: MXNet 1.9, its last release
  serves: [mxnet]
  python: "3.10"
  accepts: ["3.10", "3.11", "3.9"]
  conda: [numpy=1.23.5, scipy<1.11, mpmath, libgomp]
  pip: [numpy==1.23.5, scipy<1.11, mpmath]
  extra: [mxnet==1.9.1]

# It needs pkg_resources, to build as well as to run.
chainer:
  about: Chainer 7.8, its last release
  serves: [chainer]
  python: "3.10"
  accepts: ["3.10", "3.11", "3.9"]
  conda: [numpy=1.23.5, scipy<1.11, mpmath, setuptools<66, wheel]
  pip: [numpy==1.23.5, scipy<1.11, mpmath, setuptools<66, wheel]
  extra: [--no-build-isolation, chainer==7.8.1]

docstrings:
  about: the parser that reads docstrings
  tool: true
  serves: [docstring_parser]
  pip: [docstring-parser==0.18.*]

solver:
  about: Z3, for the guards that the search does not pass
  tool: true
  serves: [z3]
  pip: [z3-solver==4.15.4.*]
