#!/usr/bin/env python3
"""Compares the kernel times of a CUDA program and of its migrated form, launch by launch."""

import argparse
import os
import subprocess
import sys
import tempfile
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple


class Launch(NamedTuple):
    order: int
    nanoseconds: int
    registers: int
    shape: str
    name: str


def record(recorder: Path, command: list[str | Path]) -> list[Launch]:
    with tempfile.NamedTemporaryFile("r") as times:
        settings = {"CUDA_INJECTION64_PATH": str(recorder), "KERNEL_TIMES": times.name, "KERNEL_TURN": str(recorder)}
        subprocess.run(command, env=os.environ | settings, stdout=subprocess.DEVNULL, check=False)
        rows = [line.split() for line in times]
    return sorted(Launch(int(row[0]), int(row[1]), int(row[2]), row[3], row[4]) for row in rows)


def paired(cuda: list[Launch], sycl: list[Launch]) -> list[tuple[Launch, Launch]]:
    """The launches for as long as both programs make the same, without the support library's own."""
    shapes = {launch.shape for launch in cuda}
    pairs = zip(cuda, (launch for launch in sycl if launch.shape in shapes))
    return list(takewhile(lambda pair: pair[0].shape == pair[1].shape, pairs))


def ratio(pairs: list[tuple[Launch, Launch]]) -> float:
    return sum(ours.nanoseconds for _, ours in pairs) / sum(theirs.nanoseconds for theirs, _ in pairs)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recorder", type=Path, help="record.cpp, built as a shared library")
    parser.add_argument("cuda", type=Path)
    parser.add_argument("sycl", type=Path)
    parser.add_argument("arguments", nargs=argparse.REMAINDER, help="for both programs")
    options = parser.parse_args()
    programs = (options.cuda.resolve(), options.sycl.resolve())
    pairs = paired(*(record(options.recorder.resolve(), [program, *options.arguments]) for program in programs))
    if not pairs:
        sys.exit("The programs made no launch in common.")
    for name in dict.fromkeys(theirs.name for theirs, _ in pairs):
        own = [pair for pair in pairs if pair[0].name == name]
        print(f"{ratio(own):.2f} {name}: {len(own)} launches, {own[0][1].registers} registers for {own[0][0].registers}")
    print(f"{ratio(pairs):.2f} in all")
    return 0


if __name__ == "__main__":
    sys.exit(main())
