# What code under test sees beside the project and its interpreter (docs/sandbox.md).

# Readable. Patterns are the shell's. Of /etc, only what programs need in order to start.
system:
  - /{usr,bin,sbin,lib,lib32,lib64,nix/store,gnu/store}
  - /etc/{ld.so.*,alternatives,passwd,group,nsswitch.conf,hosts,protocols,services}
  - /etc/{localtime,timezone,locale.alias,mime.types,os-release,debian_version,lsb-release}
  - /etc/{python3*,matplotlibrc,fonts,ssl/certs,ssl/openssl.cnf,pki/tls/certs}
  - /sys/{devices/system/cpu,devices/system/node,fs/cgroup,kernel/mm/transparent_hugepage}

# With sandbox.gpu, on a machine that has one of the signs, for code that imports one of the
# libraries and holds one of the words.
gpu_libraries: [torch*, jax*, flax, tensorflow*, keras, paddle, mxnet, numba, triton, cupy*, cuda*,
  pycuda, cudf, cuml, pyopencl, pynvml, warp, taichi, onnxruntime, tensorrt, xgboost, lightgbm,
  catboost, faiss, transformers, accelerate, "*lightning"]
gpu_words: [cuda, gpu, rocm, cupy, cudf, cuml, cudnn, nccl, nvml, triton, opencl, tensorrt]
gpu_signs:
  - /dev/{nvidiactl,kfd,dxg}
gpu_system:
  - /{sys,opt/cuda*,opt/rocm*,etc/OpenCL}
gpu_devices:
  - /dev/{nvidia*,dri,kfd,dxg}

# Hidden wherever they lie, even when the project is the home folder.
secrets:
  - ~/.[!.]*
  - /etc/{shadow*,gshadow*,ssh,ssl/private}
# In the project, at any depth, these names are hidden, and so is every dot file and dot folder
# that is not listed as harmless.
secret_files:
  - "{*.env,_netrc,id_rsa,id_dsa,id_ecdsa,id_ed25519}"
secret_folders:
  - node_modules # holds thousands of dot files, and no Python
harmless:
  - .{gitignore,gitattributes,gitkeep,keep,placeholder,dockerignore,editorconfig,DS_Store,_*}
  - .{coveragerc,pytest.ini,pytest.toml,python-version,flake8,pylintrc,clang-format,clang-tidy}
  - .{libs,dylibs,deps,dirstamp,zarray,zattrs,zgroup,zmetadata,ipynb_checkpoints,*.crc}
  - .tenon-*.tmp # gone before it could be covered

# Variables that are passed on. A trailing * stands for any ending.
variables: [LANG, LANGUAGE, LC_*, TZ, USER, LOGNAME, LD_LIBRARY_PATH, KERAS_BACKEND]
gpu_variables: [CUDA_*, NVIDIA_*, ROCR_*, HIP_*]

# One thread for each library: forks stay safe, and results do not depend on the machine.
set:
  - PYTHONHASHSEED=0
  - PYTHONDONTWRITEBYTECODE=1
  - OMP_NUM_THREADS=1
  - MKL_NUM_THREADS=1
  - OPENBLAS_NUM_THREADS=1
  - BLIS_NUM_THREADS=1
  - NUMEXPR_NUM_THREADS=1
  - NUMBA_NUM_THREADS=1
  - TF_NUM_INTEROP_THREADS=1
  - TF_NUM_INTRAOP_THREADS=1
  - TF_CPP_MIN_LOG_LEVEL=2
  - XLA_PYTHON_CLIENT_PREALLOCATE=false
  - TORCHINDUCTOR_COMPILE_THREADS=1
  - PYTORCH_NVML_BASED_CUDA_CHECK=1 # or asking for CUDA at import would spoil it for every fork
  - MPLBACKEND=Agg
