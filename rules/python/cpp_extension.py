"""Stands in for `torch.utils.cpp_extension`, and builds migrated sources with the SYCL compiler.

It takes the same arguments, nvcc's options too. The variables at the top of sycl.mk apply.
Written by cuport; yours to keep and change (MIT-0).
"""

import hashlib
import importlib.util
import inspect
import os
import shlex
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import setuptools.errors
from setuptools.discovery import FlatLayoutPackageFinder

from .torch_build import SUPPORT, Job, support_of, upstream

CUDA_HOME = str(SUPPORT)
CUDNN_HOME = HIP_HOME = ROCM_HOME = ROCM_VERSION = None
IS_HIP_EXTENSION = False
__all__ = [*upstream.__all__, "CUDA_HOME"]

# This folder is no second package of the project.
FlatLayoutPackageFinder.DEFAULT_EXCLUDE += ("cuport", "cuport.*")


def __getattr__(name: str) -> Any:
    return getattr(upstream, name)


class sycl_toolkit:
    """Answers a build's questions about CUDA, so that it takes the branch which was migrated."""

    cuda = "13.0"
    hip = None

    @staticmethod
    def is_available() -> bool:
        return True

    @staticmethod
    def device_count() -> int:
        return 1

    @staticmethod
    def current_device() -> int:
        return 0

    @staticmethod
    def get_device_capability(device: object = None) -> tuple[int, int]:
        return 8, 0

    @staticmethod
    def get_device_name(device: object = None) -> str:
        return "SYCL"

    @staticmethod
    def get_arch_list() -> list[str]:
        return ["sm_80"]

    @classmethod
    def get_device_properties(cls, device: object = None) -> Any:
        major, minor = cls.get_device_capability()
        return type("properties", (), {"name": "SYCL", "major": major, "minor": minor})

    @staticmethod
    def export() -> None:
        """Lets a build that looks for nvcc by itself find bin/nvcc."""
        os.environ["CUDA_HOME"] = os.environ["CUDA_PATH"] = CUDA_HOME
        os.environ["PATH"] = f"{SUPPORT / 'bin'}{os.pathsep}{os.environ['PATH']}"


def include_paths(*_: object, **__: object) -> list[str]:
    return upstream.include_paths()


def library_paths(*_: object, **__: object) -> list[str]:
    return upstream.library_paths()


def CUDAExtension(name: str, sources: Iterable[Any], *args: Any, **kwargs: Any) -> Any:
    kwargs.pop("dlink", None)
    libraries = [*kwargs.pop("libraries", []), *kwargs.pop("dlink_libraries", [])]
    paths = [os.fspath(source) for source in sources]
    extension = setuptools.Extension(name, paths, *args, libraries=libraries, **kwargs)
    extension.has_kernels = True
    return extension


def _has_kernels(extension: Any) -> bool:
    is_cuda = (os.fspath(source).endswith(".cu") for source in extension.sources)
    return hasattr(extension, "has_kernels") or any(is_cuda)


class BuildExtension(upstream.BuildExtension):
    def build_extensions(self) -> None:
        everything = self.extensions
        for extension in filter(_has_kernels, everything):
            try:
                self._build_with_sycl(extension)
            except RuntimeError as failure:
                raise setuptools.errors.CompileError(str(failure)) from None
        self.extensions = [it for it in everything if not _has_kernels(it)]
        if self.extensions:
            # Their sources may include the support headers that need no SYCL.
            self.compiler.include_dirs.append(str(SUPPORT.parent))
            super().build_extensions()
        self.extensions = everything

    def get_source_files(self) -> list[str]:
        """A source distribution needs this folder."""
        support = [it for it in SUPPORT.rglob("*") if it.is_file() and it.suffix != ".pyc"]
        inside = [os.path.relpath(it) for it in support if it.is_relative_to(Path.cwd())]
        return [*super().get_source_files(), *inside]

    def _build_with_sycl(self, extension: Any) -> None:
        options = extension.extra_compile_args
        if not isinstance(options, dict):
            options = {"cxx": options, "nvcc": options}
        macros = [*self.compiler.macros, *extension.define_macros]
        common = [f"-D{it[0]}" if it[1] is None else f"-D{it[0]}={it[1]}" for it in macros if it[1:]]
        common += [f"-U{name}" for name in extension.undef_macros]
        common += [f"-I{it}" for it in [*extension.include_dirs, *self.include_dirs]]
        if extension.py_limited_api:
            common.append(f"-DPy_LIMITED_API={upstream.min_supported_cpython}")
        link = [*extension.extra_objects, *(f"-L{it}" for it in extension.library_dirs)]
        link += [f"-Wl,-rpath,{it}" for it in extension.runtime_library_dirs]
        link += [f"-l{it}" for it in extension.libraries]
        own = shlex.split(os.environ.get("CXXFLAGS", ""))
        Job(
            name=extension.name.rpartition(".")[2],
            sources=extension.sources,
            cxx=[*common, "-O2", "-DNDEBUG", *own, *options.get("cxx", [])],
            nvcc=[*common, *options.get("nvcc", [])],
            link=[*link, *extension.extra_link_args],
            folder=Path(self.build_temp, extension.name),
            links_python=not extension.py_limited_api,
            verbose=True,
        ).build(Path(self.get_ext_fullpath(extension.name)))


def _arguments(function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
    bound = inspect.signature(function).bind(*args, **kwargs)
    bound.apply_defaults()
    return bound.arguments


def _listed(value: Any) -> list[Any]:
    return [value] if isinstance(value, (str, os.PathLike)) else list(value or [])


def _folder(given: dict[str, Any]) -> Path:
    chosen = given["build_directory"] or upstream._get_build_directory(given["name"], False)
    return Path(chosen, "sycl")


def load(*args: Any, **kwargs: Any) -> Any:
    given = _arguments(upstream.load, args, kwargs)
    sources = [Path(it).resolve() for it in _listed(given["sources"])]
    return _load(given, sources, support_of(sources[0]))


def load_inline(*args: Any, **kwargs: Any) -> Any:
    given = _arguments(upstream.load_inline, args, kwargs)
    host, device = _listed(given["cpp_sources"]), _listed(given["cuda_sources"])
    if not given.get("no_implicit_headers"):
        host.insert(0, "#include <torch/extension.h>")
        device = device and ["#include <torch/types.h>", "#include <cuport/base.hpp>", *device]
    functions = given["functions"]
    if functions is not None:
        notes = functions if isinstance(functions, dict) else {it: it for it in _listed(functions)}
        wrap = "torch::wrap_pybind_function" if given["with_pytorch_error_handling"] else ""
        host.append("PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {")
        host += [f'  m.def("{name}", {wrap}({name}), "{note}");' for name, note in notes.items()]
        host.append("}")

    folder = _folder(given)
    folder.mkdir(parents=True, exist_ok=True)
    texts = {folder / "main.cpp": "\n".join(host), folder / "kernels.cu": "\n".join(device)}
    for path, text in texts.items():
        if not path.exists() or path.read_text("utf-8") != text:
            path.write_text(text, "utf-8")
    caller = Path(sys._getframe(1).f_code.co_filename).resolve()
    return _load(given, [path for path, text in texts.items() if text], support_of(caller))


# A library cannot be loaded twice, so each new form of one gets a new name.
_forms: dict[str, list[str]] = {}


def _load(given: dict[str, Any], sources: list[Path], support: Path) -> Any:
    if given.get("is_standalone"):
        raise ValueError("a migrated extension cannot be built with is_standalone=True")

    def words(key: str) -> list[str]:  # PyTorch hands these to a shell.
        return shlex.split(" ".join(map(str, _listed(given[key]))))

    form = hashlib.sha256(repr((given, [it.read_bytes() for it in sources])).encode()).hexdigest()
    forms = _forms.setdefault(given["name"], [])
    forms += [form] if form not in forms else []
    name = given["name"] + (f"_v{forms.index(form)}" if forms.index(form) else "")
    includes = [f"-I{Path(it).resolve()}" for it in _listed(given["extra_include_paths"])]
    library = _folder(given) / f"{name}.so"
    Job(
        name=name,
        sources=sources,
        cxx=[*includes, *words("extra_cflags")],
        nvcc=[*includes, *words("extra_cuda_cflags")],
        link=words("extra_ldflags"),
        folder=library.parent,
        verbose=given["verbose"],
        support=support,
    ).build(library)

    if not given["is_python_module"]:
        upstream.torch.ops.load_library(str(library))
        return str(library)
    spec = importlib.util.spec_from_file_location(name, library)
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    sys.modules.setdefault(name, module)
    return module
