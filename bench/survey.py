#!/usr/bin/env python3
"""Times every example and feature beside its baseline, and ends with the widest gaps. Takes about ten minutes.

usage: survey.py BUILD_FOLDER
"""

import shutil
import subprocess
import sys
from pathlib import Path

import race

BUILD = Path(sys.argv[1]).resolve()
SIZES = {"tiny": 100, "cache": 20011, "memory": 12000017}
LEVEL = 0.95


def kernels(folder: str) -> list[str]:
    return sorted(map(str, (race.ROOT / folder).glob("*.kdl")))


def races_in_c() -> dict[str, list[str]]:
    groups = {"suite": ["--peers"], "suite, clang": ["--cc=clang-19"], "suite, all threads": ["--threads=0"]}
    for folder in "examples/large", "bench/extra", "bench/further", "bench/stencil":
        groups[folder] = kernels(folder)
    for label, size in SIZES.items():
        for mode in "", "--strict-fp", "--no-checks":
            groups[f"{label} {mode}".strip()] = [*kernels("bench/features"), f"--set=n={size}", *mode.split()]
    return groups


def other_interfaces() -> list[list[str | Path]]:
    kgenc, calls = BUILD / "kgenc", BUILD / "bench" / "calls"
    commands: list[list[str | Path]] = [
        [sys.executable, race.BENCH / "fortran" / "race_fortran.py", "--build", BUILD],
        [sys.executable, race.BENCH / "bind" / "calls.py", "build", kgenc, calls],
        [sys.executable, race.BENCH / "bind" / "calls.py", "time", calls],
        [sys.executable, race.BENCH / "compiler.py", kgenc],
    ]
    if shutil.which("nvidia-smi"):
        commands.append(["env", f"KGENC={kgenc}", race.BENCH / "gpu" / "race.sh", BUILD / "bench" / "gpu"])
    return commands


def main() -> None:
    gaps = []
    for group, arguments in races_in_c().items():
        print(f"\n{group}", flush=True)
        ratios = race.race_all(race.parse([f"--build={BUILD}", "--seconds=0.3", *arguments]))
        gaps += [(ratio, kernel, group) for kernel, ratio in ratios.items() if ratio < LEVEL]
    for command in other_interfaces():
        print(flush=True)
        subprocess.run(command, check=True)
    print(f"\nC that is below {LEVEL}x plain C, the worst first")
    for ratio, kernel, group in sorted(gaps):
        print(f"{ratio:5.2f}x  {kernel:20}{group}")


main()
