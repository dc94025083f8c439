#!/usr/bin/env python3
"""Search quality: the optimum's time over the best time found in 100 evaluations, as a mean over seeds.

Usage: replay.py KGENC STRATEGY SEEDS CACHE.json[.gz]...     (cache files of Kernel Tuner; SEEDS such as 0-9)
"""
import gzip
import json
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

BUDGET = 100


def slim_copy(path: Path, copy: Path) -> float:
    """Keeps only the times, so that reading the file does not drown the search. Gives the optimum."""
    space = json.loads(gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes())
    space["cache"] = {key: {"time": entry["time"]} for key, entry in space["cache"].items()}
    copy.write_text(json.dumps(space))
    return float(min(entry["time"] for entry in space["cache"].values() if not isinstance(entry["time"], str)))


def best_found(kgenc: str, strategy: str, seed: int, path: Path) -> float:
    command = [kgenc, "tune", "--replay", str(path), "--strategy", strategy, "--seed", str(seed),
               "--budget", str(BUDGET), "--json"]
    return float(json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)["objective"])


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main(kgenc: str, strategy: str, seeds: str, *paths: str) -> None:
    first, last = (int(end) for end in seeds.split("-"))
    means = []
    for path in map(Path, paths):
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder, "cache.json")
            optimum, start = slim_copy(path, copy), cpu_seconds()
            shares = [optimum / best_found(kgenc, strategy, seed, copy) for seed in range(first, last + 1)]
        means.append(statistics.mean(shares))
        cost = 1e3 * (cpu_seconds() - start) / len(shares) / BUDGET
        print(f"{path.name:32} mean {means[-1]:.3f}  worst {min(shares):.3f}  {cost:.1f} ms an evaluation", flush=True)
    print(f"{strategy}: {statistics.mean(means):.3f}")


if __name__ == "__main__":
    if len(sys.argv) < 5:
        sys.exit(__doc__)
    main(*sys.argv[1:])
