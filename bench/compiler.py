#!/usr/bin/env python3
"""Times kgenc itself: on each example, for all ISAs, and on inputs that grow tenfold in several ways."""

import argparse
import re
import resource
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
HEAD = "kernel k(n: i64, in x: f32[n], inout y: f32[n])"


def lines(count: int, line: str) -> str:
    return "".join(line.replace("@", str(k + 1)).replace("#", str(k)) + "\n" for k in range(count))


def many_kernels(count: int) -> str:
    return lines(count, re.sub("^bench.*", "", (EXAMPLES / "gemm.kdl").read_text(), flags=re.M).replace("gemm", "k@"))


def many_loops(count: int) -> str:
    return f"{HEAD} {{\n{lines(count, 'forall i in 0..n { y[i] = y[i] * x[i] + @; }')}}}"


def long_body(count: int) -> str:
    steps = lines(count, "let t@ = t# * x[i] + @;")
    return f"{HEAD} {{ forall i in 0..n {{ let t0 = y[i];\n{steps}y[i] = t{count}; }} }}"


def many_reads(count: int) -> str:
    return f"{HEAD} {{ forall i in 0..n - {count} {{ var s: f32 = 0;\n{lines(count, 's += x[i + @];')}y[i] = s; }} }}"


GROWING: dict[Callable[[int], str], int] = {many_kernels: 3, many_loops: 10, long_body: 50, many_reads: 30}


def milliseconds(command: list[str | Path], repeat: int) -> float:
    """The median of the processor time, the system's included, which other processes disturb less than the clock."""
    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return 1e3 * (usage.ru_utime + usage.ru_stime)

    def once() -> float:
        before = used()
        subprocess.run(command, check=True)
        return used() - before

    return statistics.median(once() for _ in range(repeat))


def megabytes(command: list[str | Path]) -> float:
    return int(subprocess.run(["time", "-f", "%M", *command], check=True, capture_output=True).stderr) / 1e3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kgenc", help="the program, built with -O2")
    parser.add_argument("--repeat", type=int, default=9)
    parser.add_argument("--cc", action="store_true", help="also time `cc -O2 -c` on each example's output")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        output, grown = Path(name) / "x.c", Path(name) / "grown.kdl"
        print(f"{'example':16}{'ms':>8}{'MB':>8}{'cc, ms' * options.cc:>10}")
        for source in sorted(EXAMPLES.glob("*.kdl")):
            command: list[str | Path] = [options.kgenc, source, "-o", output]
            row = f"{source.stem:16}{milliseconds(command, options.repeat):8.1f}{megabytes(command):8.1f}"
            if options.cc:
                row += f"{milliseconds(['cc', '-O2', '-c', output, '-o', output.with_suffix('.o')], 1):10.0f}"
            print(row, flush=True)
        print(f"\n{'input':16}{'count':>8}{'ms':>8}{'tenfold':>10}{'ratio':>8}")
        for make, count in GROWING.items():
            times = []
            for size in count, 10 * count:
                grown.write_text(make(size))
                times.append(milliseconds([options.kgenc, grown, "-o", output], options.repeat // 3 + 1))
            print(f"{make.__name__:16}{count:8}{times[0]:8.1f}{times[1]:10.1f}{times[1] / times[0]:8.1f}", flush=True)


if __name__ == "__main__":
    main()
