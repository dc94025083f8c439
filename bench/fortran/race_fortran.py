#!/usr/bin/env python3
"""Races kgenc's Fortran against the loops of plain.f90, both built with `gfortran -O3 -march=native`, on one thread.

Run `make bench/race` in the build folder first.
"""

import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent))

from race import BENCH, Builder, Runner, parse, race_all, run  # noqa: E402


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


race_all(parse(sys.argv[1:]), runners)
