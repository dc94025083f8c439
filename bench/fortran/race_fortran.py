#!/usr/bin/env python3
"""Races kgenc's Fortran against the loops of plain.f90, both built with `gfortran -O3 -march=native`, on one thread.

Run `make bench/race` in the build folder first.
"""

import argparse
import math
import re
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent))

from race import BENCH, ROOT, Builder, Runner, race, run  # noqa: E402


def runners(builder: Builder, source: Path) -> list[Runner]:
    """The reference, ours, and the plain loops."""
    name, ours = source.stem, builder.folder / f"{source.stem}.f90"
    run([builder.options.build / "kgenc", source, "--isa=scalar", "-o", ours.with_suffix(".c")])  # for its header
    run(builder.kgenc(source, "-o", ours))
    shim = builder.shim(source)
    flags = ["-O3", "-march=native", f"-J{builder.folder}"]
    return [Runner("reference", builder.library(shim, "cc", ["-O2"], BENCH / "plain.c")),
            Runner("kgenc", builder.library(shim, "gfortran", flags, ours, f"-Wl,--defsym={name}={name}_fortran")),
            Runner("gfortran", builder.library(shim, "gfortran", flags, HERE / "plain.f90"), is_plain=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kernels", nargs="*", help="names of examples; by default all of plain.f90")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build folder")
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE")
    parser.add_argument("-D", "--define", action="append", default=[], metavar="NAME=VALUE")
    parser.add_argument("--seconds", type=float, default=1, help="of turns for each kernel")
    parser.add_argument("--only-build", action="store_true")
    parser.set_defaults(threads=1, case="", march="native", isa="native")
    options = parser.parse_args()
    names = options.kernels or sorted(re.findall(r"^(?:void|float) (\w+)\(", (BENCH / "plain.c").read_text(), re.M))
    builder = Builder(options)
    sources = [ROOT / "examples" / f"{name}.kdl" for name in names]
    entries = [(source, builder.module(source), runners(builder, source)) for source in sources]
    if options.only_build:
        return
    print(f"{'kernel':14}{'kgenc, us':>14}{'plain, us':>14}  {'built by':14}{'ratio':>7}")
    ratios = [race(options, *entry) for entry in entries]
    print(f"{'geometric mean':58}{math.prod(ratios) ** (1 / len(ratios)):6.2f}x")


if __name__ == "__main__":
    main()
