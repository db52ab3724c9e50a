import glob
import os

import torch
from setuptools import setup
from torch.utils.cpp_extension import CUDA_HOME, BuildExtension, CUDAExtension

if not torch.cuda.is_available() or CUDA_HOME is None:
    raise SystemExit("tensor_ops needs a GPU")

here = os.path.dirname(os.path.abspath(__file__))
major, minor = torch.cuda.get_device_capability()

setup(
    name="tensor_ops",
    version="1.0",
    packages=["tensor_ops"],
    ext_modules=[
        CUDAExtension(
            "tensor_ops._C",
            ["csrc/operators.cpp"] + sorted(glob.glob("csrc/*.cu")),
            include_dirs=[os.path.join(here, "csrc", "include")],
            define_macros=[("BLOCK", "64")],
            extra_compile_args={
                "cxx": ["-O1", "-DFROM_CXX=2"],
                "nvcc": ["-O3", "-DFROM_NVCC=3", f"-arch=sm_{major}{minor}", "--expt-relaxed-constexpr"],
            },
        )
    ],
    cmdclass={"build_ext": BuildExtension.with_options(no_python_abi_suffix=True)},
)
