#!/usr/bin/env python3
"""What tuning gains over the default schedule.

Usage: gains.py KGENC TARGET SECONDS [--OPTION=VALUE]... FILE.kdl[:NAME=VALUE,...]...

The options are for kgenc tune, and the values for its --set.
For the target c the kernels are tuned side by side, each on a CPU of its own, with one thread. For others they are
tuned one after another.
"""
import json
import os
import queue
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any


def describe(found: dict[str, Any]) -> str:
    default = next(row["values"] for row in found["finalists"] if row["gain"] == 1 and row["wins"] == 0)
    changes = " ".join(f"{name}={value} ({default.get(name, '-')})" for name, value in found["best"].items()
                       if default.get(name) != value)
    failures = " ".join(f"{count} {name}" for name, count in found["outcomes"].items()
                        if count and name not in ("ok", "slow"))
    faults = " ".join(f"rejected: {row['fault']}" for row in found["finalists"] if row["fault"])
    return (f"{found['evaluations']:5} tried {found['default_objective']:9.3g} {found['unit']} "
            f"{found['gain']:5.2f}x  {changes or 'the default'}  {failures} {faults}")


def tune(kgenc: str, target: str, options: list[str], kernel: str, places: "queue.Queue[list[str]]") -> None:
    path, _, values = kernel.partition(":")
    settings = [f"--set={value}" for value in values.split(",") if value]
    place, start = places.get(), time.monotonic()
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run([*place, kgenc, "tune", path, "-t", target, *options, "--json", *settings,
                               "-o", f"{folder}/x.tuned.yaml"], stdout=subprocess.PIPE, check=False)
    places.put(place)
    outcome = describe(json.loads(done.stdout)) if done.returncode == 0 else "failed"
    print(f"{Path(path).stem:13} {target} {time.monotonic() - start:4.0f} s {outcome}", flush=True)


def main(kgenc: str, target: str, seconds: str, *words: str) -> None:
    options = ["--time", seconds, *(word for word in words if word.startswith("--"))]
    kernels = [word for word in words if not word.startswith("--")]
    places: "queue.Queue[list[str]]" = queue.Queue()
    for place in [["taskset", "-c", str(cpu)] for cpu in sorted(os.sched_getaffinity(0))] if target == "c" else [[]]:
        places.put(place)
    with ThreadPoolExecutor(places.qsize()) as pool:
        list(pool.map(lambda kernel: tune(kgenc, target, options, kernel, places), kernels))


if __name__ == "__main__":
    if len(sys.argv) < 5:
        sys.exit(__doc__)
    main(*sys.argv[1:])
