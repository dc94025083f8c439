#!/usr/bin/env python3
"""Measures the measuring: the harness's own cost, its agreement with outside clocks, and the time to a first result.

Usage: harness.py KGENC [cpu] [gpu]     (default: cpu). The exit status is 1 if a target is missed.
"""
import csv
import ctypes
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
KERNELS = str(HERE / "kernels.kdl")
SAXPY = str(HERE.parent.parent / "examples" / "saxpy.kdl")
TURNS = 7


def output_of(*command: str, **variables: str) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True,
                          env={**os.environ, **variables}).stdout


def median_of(*command: str) -> float:
    rows: list[dict[str, Any]] = json.loads(output_of(*command, "--peaks", "no", "--json"))
    return float(rows[0]["seconds"]["median"])


def verdict(title: str, value: float, limit: float, unit: str) -> bool:
    print(f"{title:58} {value:8.2f} {unit:2} (target: under {limit:g}){'' if value < limit else '  MISSED'}")
    return value < limit


def outside_seconds(library: ctypes.CDLL) -> float:
    samples = []
    for _ in range(100):
        start = time.perf_counter()
        library.chain(ctypes.c_int64(600000), ctypes.c_double(3))
        samples.append(time.perf_counter() - start)
    return statistics.median(samples)


def disagreement_with_python(kgenc: str, folder: str) -> float:
    module, runner = f"{folder}/module.so", str(Path(kgenc).with_name("kgen-run"))
    output_of(kgenc, "build", KERNELS, "-k", "chain", "-o", module)
    library = ctypes.CDLL(module)
    ratios = [median_of(runner, module, "--repeat", "100") / outside_seconds(library) for _ in range(TURNS)]
    return 100 * abs(statistics.median(ratios) - 1)


def first_result_seconds(kgenc: str, cache: str) -> float:
    start = time.perf_counter()
    output_of(kgenc, "run", SAXPY, "--case", "cache", "--repeat", "1", XDG_CACHE_HOME=cache)
    return time.perf_counter() - start


def measure_cpu(kgenc: str, folder: str) -> list[bool]:
    fresh = statistics.median(first_result_seconds(kgenc, f"{folder}/{turn}") for turn in range(TURNS))
    cached = statistics.median(first_result_seconds(kgenc, f"{folder}/{turn}") for turn in range(TURNS))
    return [
        verdict("an empty kernel", 1e9 * median_of(kgenc, "run", KERNELS, "-k", "empty"), 10, "ns"),
        verdict("a 1 ms kernel against Python's clock", disagreement_with_python(kgenc, folder), 3, "%"),
        verdict("generating, building and running saxpy", 1e3 * fresh, 328, "ms"),
        verdict("the same, cached", 1e3 * cached, 65, "ms"),
    ]


def ncu_seconds(log: str, *command: str) -> float:
    output_of("ncu", "--target-processes", "all", "--clock-control", "none", "--cache-control", "none", "--metrics",
              "gpu__time_duration.sum", "--print-units", "base", "--csv", "--log-file", log, *command)
    lines = [line for line in Path(log).read_text().splitlines() if line.startswith('"')]
    if not lines:
        sys.exit(f"ncu measured nothing:\n{Path(log).read_text()}")
    return 1e-9 * statistics.median(float(row["Metric Value"].replace(",", "")) for row in csv.DictReader(lines))


def measure_gpu(kgenc: str, folder: str) -> list[bool]:
    command = (kgenc, "run", KERNELS, "-k", "stream", "-t", "cuda", "--set", "x=1", "--repeat")
    ours = median_of(*command, "50")
    print(f"CUDA events: {1e3 * ours:.4f} ms", flush=True)
    theirs = ncu_seconds(f"{folder}/ncu.csv", *command, "5", "--peaks", "no")
    return [verdict(f"against ncu's {1e3 * theirs:.4f} ms", 100 * abs(ours / theirs - 1), 5, "%")]


def main(arguments: list[str]) -> int:
    parts = {"cpu": measure_cpu, "gpu": measure_gpu}
    if not arguments or not set(arguments[1:]) <= set(parts):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        verdicts = [met for name in arguments[1:] or ["cpu"] for met in parts[name](arguments[0], folder)]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
