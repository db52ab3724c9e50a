"""Importing this in a setup.py installs this folder inside its packages, as `_cuport/cuport`.

A package that builds its kernels when it is imported needs it there.
Written by cuport; yours to keep and change (MIT-0).
"""

import shutil
from pathlib import Path

from setuptools.command.build_py import build_py

_run = build_py.run


def _run_and_copy(command: build_py) -> None:
    _run(command)
    for top in {name.split(".")[0] for name in command.packages or []}:
        copy = Path(command.build_lib, top, "_cuport", "cuport")
        caches = shutil.ignore_patterns("__pycache__")
        shutil.copytree(Path(__file__).parent, copy, ignore=caches, dirs_exist_ok=True)


build_py.run = _run_and_copy
