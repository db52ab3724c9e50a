"""Compiles and links one PyTorch extension, through the scripts in bin/.

Run by itself, it says whether this Python can build one.
Written by cuport; yours to keep and change (MIT-0).
"""

import fcntl
import hashlib
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

NEEDS = "A migrated extension needs PyTorch 2.7 or later"
try:
    import torch
    from torch.utils import cpp_extension as upstream
except ModuleNotFoundError as missing:
    raise ImportError(
        f"{NEEDS}, and {sys.executable} has no module `{missing.name}`. Install it, and give pip "
        "--no-build-isolation."
    ) from None
if tuple(map(int, torch.__version__.split(".")[:2])) < (2, 7):
    raise ImportError(f"{NEEDS}, and {sys.executable} has {torch.__version__}.")

SUPPORT = Path(__file__).resolve().parent

# PyTorch's own CUDA libraries, which migrated code does not call.
UNUSED = {"-lc10_cuda", "-ltorch_cuda"}


def support_of(path: Path) -> Path:
    """The folder `cuport` of the project that holds a file. One process may load several."""
    folders = (up / name for up in path.parents for name in ("cuport", "_cuport/cuport"))
    return next((it for it in folders if (it / "torch_build.py").exists()), SUPPORT)


def default_targets() -> str:
    """The vendor that PyTorch was built for, and the CPU if it finds no GPU here."""
    if torch.version.xpu:
        return "cpu,intel"
    vendor = "amd" if torch.version.hip else "nvidia" if torch.version.cuda else None
    if vendor and torch.cuda.is_available():
        return vendor
    return f"cpu,{vendor}" if vendor else "cpu"


@dataclass
class Job:
    name: str
    sources: Sequence[Any]
    cxx: Sequence[Any]  # options for the sources that nvcc did not compile
    nvcc: Sequence[Any]
    link: Sequence[Any]
    folder: Path
    verbose: bool
    links_python: bool = True
    support: Path = SUPPORT

    def build(self, library: Path) -> None:
        """Makes what is out of date. Processes that build the same take turns."""
        self.settings = {"CUPORT_TARGETS": default_targets()}
        # The SYCL compiler's OpenMP runtime cannot share threads with PyTorch's, so it drops the flag.
        self.settings["CCC_OVERRIDE_OPTIONS"] = "#x-fopenmp"
        self.settings |= {k: v for k, v in os.environ.items() if k.startswith(("CUPORT_", "NVCC_"))}
        # Kernels come last, so that an operator's own CPU form is registered before they are.
        sources = sorted(map(Path, self.sources), key=lambda it: it.suffix == ".cu")
        sources.append(self.support / "torch" / "runtime.cpp")
        for folder in self.folder, library.parent:
            folder.mkdir(parents=True, exist_ok=True)
        jobs = int(os.environ.get("MAX_JOBS") or len(os.sched_getaffinity(0)))
        with open(self.folder / "lock", "w") as lock, ThreadPoolExecutor(jobs) as pool:
            fcntl.flock(lock, fcntl.LOCK_EX)
            objects = list(pool.map(self.compile, sources))
            libraries = ["-lc10", "-ltorch", "-ltorch_cpu"] + ["-ltorch_python"] * self.links_python
            own = [it for it in self.link if it not in UNUSED]
            own += shlex.split(os.environ.get("LDFLAGS", ""))
            folders = [f"-L{it}" for it in upstream.library_paths()]
            command = [*self.host(), "-shared", *objects, *own, *folders, *libraries]
            self.make(library, command, objects)

    def host(self) -> list[Any]:
        compiler = shlex.split(os.environ.get("CXX", "c++"))
        return ["bash", self.support / "bin" / "with-sycl", *compiler]

    def compile(self, source: Path) -> Path:
        driver = ["bash", self.support / "bin" / "nvcc", "-Xcompiler"]
        if source.is_relative_to(self.support):
            command = [*driver, "-fPIC"]
        elif source.suffix == ".cu":
            command = [*driver, "-fPIC", *self.nvcc]
        else:
            command = [*self.host(), "-fPIC", *self.cxx]
            command = [it for it in command if not str(it).startswith("-std=")] + ["-std=c++20"]
            command += ["-idirafter", self.support.parent]
        for folder in [*upstream.include_paths(), sysconfig.get_path("include", "posix_prefix")]:
            command += ["-isystem", folder]
        command += [f"-DTORCH_EXTENSION_NAME={self.name}", "-DTORCH_API_INCLUDE_EXTENSION_H"]

        mark = hashlib.sha256(os.fsencode(source)).hexdigest()[:8]
        made = self.folder / f"{source.stem}-{mark}.o"
        rule = made.with_suffix(".d")
        needs = rule.read_text().replace("\\\n", " ").replace("\\ ", "\0") if rule.exists() else ""
        inputs = [Path(it.replace("\0", " ")) for it in needs.split()]
        self.make(made, [*command, "-MD", "-MF", rule, "-c", source], [source, *inputs])
        return made

    def make(self, made: Path, command: list[Any], inputs: list[Path]) -> None:
        words = [*map(str, command), "-o", str(made)]
        record = self.folder / f"{made.name}.command"
        wanted = repr((words, sorted(self.settings.items()), torch.__version__))
        if made.exists() and record.exists() and record.read_text() == wanted:
            # The compiler names its own temporary headers too, which are gone.
            if all(it.stat().st_mtime <= made.stat().st_mtime for it in inputs if it.exists()):
                return

        compiler = shlex.split(os.environ.get("CUPORT_CXX", "icpx"))[-1]
        if not shutil.which(compiler):
            raise RuntimeError(f'{compiler} is not on PATH. Run: eval "$(cuport toolchain env)"')
        if self.verbose:
            print(shlex.join(words), flush=True)
        record.unlink(missing_ok=True)
        done = subprocess.run(
            words,
            env=os.environ | self.settings,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
        )
        if done.returncode:
            raise RuntimeError(f"Building {self.name} failed at {made.name}:\n{done.stdout}")
        if self.verbose:
            print(done.stdout, end="", flush=True)
        record.write_text(wanted)


def lack(target: str) -> str | None:
    """Why tests cannot run on one of CUPORT_TARGETS."""
    is_there = {
        "nvidia": lambda: torch.version.cuda and torch.cuda.is_available(),
        "amd": lambda: torch.version.hip and torch.cuda.is_available(),
        "intel": torch.xpu.is_available,
    }
    if target in is_there and not is_there[target]():
        return f"PyTorch {torch.__version__} finds no such GPU"
    return None


if __name__ == "__main__":
    sys.exit(lack(sys.argv[1]) if sys.argv[1:] else None)
