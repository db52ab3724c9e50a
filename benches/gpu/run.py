#!/usr/bin/env python3
"""Times the programs in this folder as nvcc builds them and as cuport migrates them.

Needs cargo, nvcc, `cuport toolchain install` and an NVIDIA GPU.
"""

import argparse
import json
import math
import os
import shutil
import statistics
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
REPORTED_APART = "empty-launch"
RUNS = 2


class Result(NamedTuple):
    microseconds: float
    checksum: float


def run_all(commands: list[list[str | Path]]) -> None:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(lambda command: subprocess.run(command, check=True), commands))


def build_sycl(programs: list[str], out: Path, arch: str) -> None:
    cuport = ["cargo", "run", "-q", "--"]
    for program in programs:
        migrated = out / program
        shutil.rmtree(migrated, ignore_errors=True)
        subprocess.run([*cuport, "migrate", HERE / f"{program}.cu", "-o", migrated], cwd=ROOT, check=True)
    options = ["--target=nvidia", f"--nvidia-arch={arch}", "--flags=-O3", "--format=json"]
    verify = [*cuport, "verify", *(out / program for program in programs), *options]
    for report in json.loads(subprocess.check_output(verify, cwd=ROOT)):
        shutil.copy(report["targets"][0]["programs"][0], f"{report['dir']}.sycl")


def build_cuda(programs: list[str], out: Path, arch: str) -> None:
    nvcc = ["nvcc", "-std=c++17", "-O3", "-w", f"-arch={arch}"]
    run_all([[*nvcc, HERE / f"{p}.cu", "-o", out / f"{p}.cuda"] for p in programs])


def measure(binary: Path, best: dict[str, Result]) -> None:
    """Runs the program, and keeps each benchmark's best result in `best`."""
    environment = {"ONEAPI_DEVICE_SELECTOR": "cuda:0", **os.environ}
    for line in subprocess.check_output([binary], text=True, env=environment).splitlines():
        name, microseconds, checksum = line.split()
        result = Result(float(microseconds), float(checksum))
        best[name] = min(result, best.get(name, result))


def compare(programs: list[str], out: Path) -> bool:
    """Prints the table, and returns whether all results agree."""
    ratios: list[float] = []
    agreed = True
    print("| Benchmark | nvcc, µs | Migrated, µs | Ratio |\n|---|--:|--:|--:|")
    for program in programs:
        cuda: dict[str, Result] = {}
        sycl: dict[str, Result] = {}
        for _ in range(RUNS):
            measure(out / f"{program}.cuda", cuda)
            measure(out / f"{program}.sycl", sycl)
        for name, theirs in cuda.items():
            ours = sycl[name]
            ratio = ours.microseconds / theirs.microseconds
            same = theirs.checksum != 0 and math.isclose(ours.checksum, theirs.checksum, rel_tol=1e-5)
            remark = "" if same else f" WRONG: {ours.checksum} for {theirs.checksum}"
            print(f"| {name} | {theirs.microseconds:.1f} | {ours.microseconds:.1f} | {ratio:.2f}{remark} |", flush=True)
            agreed &= same
            if name != REPORTED_APART:
                ratios.append(ratio)
    print(f"\nGeometric mean of {len(ratios)}, without {REPORTED_APART}: {statistics.geometric_mean(ratios):.3f}")
    return agreed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", help="names without .cu (default: all)")
    parser.add_argument("--arch", default="sm_90", help="the GPU's architecture (default: sm_90)")
    parser.add_argument("--out", type=Path, default=ROOT / "target" / "gpu-bench", help="folder for the binaries")
    parser.add_argument("--only", choices=["migrate", "time"], help="one half of the job, where icpx and the GPU are on different machines")
    options = parser.parse_args()
    programs = options.programs or sorted(path.stem for path in HERE.glob("*.cu"))
    out = options.out.resolve()
    out.mkdir(parents=True, exist_ok=True)
    if options.only != "time":
        build_sycl(programs, out, options.arch)
    if options.only == "migrate":
        return 0
    build_cuda(programs, out, options.arch)
    return 0 if compare(programs, out) else 1


if __name__ == "__main__":
    sys.exit(main())
