#!/usr/bin/env python3
"""Variants an hour for a vector add, beside Kernel Tuner (pip install kernel_tuner). Both check every variant's output.

Usage: throughput.py KGENC c|cuda [SAMPLE]

kgenc goes through the whole space with an empty cache. Kernel Tuner's cost is the same for every variant, so it takes
a random SAMPLE of them (60), and its start-up is not counted.
"""
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import kernel_tuner
import numpy as np

HERE = Path(__file__).resolve().parent
SIZES = {"c": 65536, "cuda": 10_000_000}
SPACES = {
    "c": {"LANES": [4, 8, 16, 32], "CHUNK": list(range(256, 12289, 256))},
    "cuda": {"THREADS": [32, 64, 128, 256, 512, 1024], "RUN": [1, 2, 4], "TIMES": list(range(1, 17))},
}
CUDA_OPTIONS = {"block_size_names": ["THREADS"], "grid_div_x": ["THREADS", "RUN", "TIMES"]}
BACKENDS: dict[str, list[dict[str, Any]]] = {
    "c": [{"lang": "C", "compiler_options": ["-O2", "-march=native"]}],
    "cuda": [{"lang": "NVCUDA", **CUDA_OPTIONS}, {"lang": "CUPY", **CUDA_OPTIONS}],
}


def show(name: str, seconds: float, remark: str) -> None:
    print(f"{name:36} {1e3 * seconds:6.1f} ms a variant {3600 / seconds:8.0f} an hour   {remark}", flush=True)


def time_kgenc(kgenc: str, target: str) -> None:
    start = time.perf_counter()
    subprocess.run([kgenc, "tune", HERE / "add.kdl", "-t", target, "--set", f"n={SIZES[target]}", "--threads", "1",
                    "--strategy", "exhaustive", "--t4", "t4.json"], check=True, stdout=sys.stderr)
    whole = time.perf_counter() - start
    results = json.loads(Path("t4.json").read_text())["results"]
    assert all(result["correctness"] for result in results)
    search = sum(result["times"]["framework"] for result in results) / 1e3
    show("kgenc, the search", search / len(results), f"{len(results)} variants")
    show("kgenc, with the race and the check", whole / len(results), f"which take {whole - search:.1f} s")


def time_kernel_tuner(target: str, sample: int, options: dict[str, Any], checks: bool) -> None:
    n = SIZES[target]
    a, b = np.random.rand(2, n).astype(np.float32)
    source = (HERE / ("add.c" if target == "c" else "add.cu")).read_text()
    results, _ = kernel_tuner.tune_kernel(
        "add", source, n, [np.int64(n), a, b, np.zeros_like(a)], SPACES[target], strategy="random_sample",
        strategy_options={"max_fevals": sample}, answer=[None, None, None, a + b] if checks else None,
        quiet=True, **options)
    parts = ("compile_time", "verification_time", "benchmark_time", "framework_time")
    later = results[1:]
    show(f"Kernel Tuner, {options['lang']}{'' if checks else ', unchecked'}",
         sum(result[part] for result in later for part in parts) / 1e3 / len(later), f"{len(later)} variants")


def main(kgenc: str, target: str, sample: str = "60") -> None:
    kgenc = os.path.abspath(kgenc)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        # NVRTC would otherwise find its earlier work in the driver's cache.
        os.environ.update(XDG_CACHE_HOME=folder, CUPY_CACHE_DIR=folder, CUDA_CACHE_DISABLE="1")
        time_kgenc(kgenc, target)
        time_kernel_tuner(target, int(sample), BACKENDS[target][0], False)
        for options in BACKENDS[target]:
            time_kernel_tuner(target, int(sample), options, True)


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4) or sys.argv[2] not in SIZES:
        sys.exit(__doc__)
    main(*sys.argv[1:])
