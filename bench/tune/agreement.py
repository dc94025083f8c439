#!/usr/bin/env python3
"""Whether three searches of one space agree: their winners and the default are raced again, in turns, on one thread.
Each is given its least time, which other processes disturb least.

Usage: agreement.py KGENC FILE.kdl

The searches have other seeds and share no results. They run side by side, each on a third of the CPUs.
"""
import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from typing import Any

SEARCHES, ROUNDS = 3, 15
CPUS = sorted(os.sched_getaffinity(0))


def json_of(*command: str) -> Any:
    return json.loads(subprocess.run([*command, "--threads", "1", "--json"], check=True, stdout=subprocess.PIPE).stdout)


def search(kgenc: str, path: str, seed: int, output: str) -> str:
    own = CPUS[seed * len(CPUS) // SEARCHES:(seed + 1) * len(CPUS) // SEARCHES] or CPUS
    found = json_of("taskset", "-c", ",".join(map(str, own)), kgenc, "tune", path, "--seed", str(seed), "-o", output)
    return " ".join(f"{name}={value}" for name, value in found["best"].items())


def main(kgenc: str, path: str) -> None:
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(min(SEARCHES, len(CPUS))) as pool:
        outputs = [f"{folder}/{seed}.yaml" for seed in range(SEARCHES)]
        names = [*pool.map(lambda seed: search(kgenc, path, seed, outputs[seed]), range(SEARCHES)), "the default"]
        runners = [("--tuned", output) for output in outputs] + [()]
        run = (kgenc, "run", path, "--repeat", "3", "--peaks", "no", "--pin", str(CPUS[-1]))
        rounds = [[json_of(*run, *options)[0]["seconds"]["min"] for options in runners] for _ in range(ROUNDS)]
    bests = [min(times) for times in zip(*rounds)]
    for name, best in zip(names, bests):
        print(f"{1e3 * best:9.4f} ms  {name}")
    print(f"the winners are within {100 * (max(bests[:-1]) / min(bests[:-1]) - 1):.1f}% of each other")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
