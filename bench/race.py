#!/usr/bin/env python3
"""Races kgenc's C output, built with plain `cc -O2`, against the best build of the same work in plain C.

A kernel's plain C is the function of its name in the plain.c beside it; the examples' is bench/plain.c.
Run `make bench/race` in the build folder first.
"""

import argparse
import hashlib
import os
import re
import shlex
import shutil
import statistics
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

BENCH = Path(__file__).resolve().parent
ROOT = BENCH.parent
# Builds of plain C differ from each other by rounding, and ours may differ by this much, or by as much as theirs do.
ROUNDING = 1e-5


@dataclass
class Runner:
    name: str
    library: Path
    is_plain: bool = False


def run(command: list[str | Path], **environment: str) -> str:
    done = subprocess.run(command, text=True, capture_output=True, env=os.environ | environment)
    if done.returncode:
        sys.exit(f"{shlex.join(map(str, command))}\n{done.stdout}{done.stderr}")
    return done.stdout


def field_for(parameter: str) -> str:
    """The member of KgenArgument that holds a parameter, given its C declaration."""
    return "data" if "*" in parameter else "value.f" if re.search("float|double", parameter) else "value.i"


class Builder:
    """Compiles into one folder, and not again while the command and its input files stay the same."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.folder: Path = options.build.resolve() / "bench" / "work"
        self.folder.mkdir(parents=True, exist_ok=True)
        self.openmp = ["-fopenmp"] if options.threads != 1 else []
        macros = run(["gcc", f"-march={options.march}", "-dM", "-E", "-xc", os.devnull])
        self.is_wide = options.isa in ("all", "native", "avx512") and "__AVX512F__" in macros

    def cached(self, command: list[str | Path], suffix: str) -> Path:
        key = hashlib.sha256()
        for word in command:
            key.update(word.read_bytes() if isinstance(word, Path) else word.encode())
        output = self.folder / (key.hexdigest()[:20] + suffix)
        if not output.exists():
            run([*command, "-o", output])
        return output

    def kgenc(self, *arguments: str | Path) -> list[str | Path]:
        return [str(self.options.build / "kgenc"), *arguments, *(f"-D{item}" for item in self.options.define)]

    def shim(self, source: Path) -> Path:
        """An object whose race_call passes libkgen's arguments to the kernel's C prototype."""
        header = (self.folder / f"{source.stem}.h").read_text()
        found = re.search(r"^(\w+) (\w+)\(([^)]*)\);", header, re.MULTILINE)
        assert found
        result, name, parameters = found.groups()
        arguments = [f"a[{i}].{field_for(parameter)}" for i, parameter in enumerate(parameters.split(","))]
        store = "" if result == "void" else f"*({result} *)result = "
        shim = self.folder / f"{source.stem}_shim.c"
        prototype = re.sub(r"\w+ \*", "void *", found[0])  # structs are declared only in the header
        shim.write_text(f'#include "kgen.h"\n{prototype}\nvoid race_call(const KgenArgument *a, void *result) {{\n'
                        f'    {store}{name}({", ".join(arguments)});\n}}\n')
        return self.cached(["cc", "-O2", "-fPIC", "-c", f"-I{ROOT / 'runtime'}", shim], ".o")

    def library(self, shim: Path, compiler: str, flags: list[str], source: Path, *libraries: str | Path) -> Path:
        code = self.cached([compiler, *flags, *self.openmp, "-fPIC", "-c", source], ".o")
        # Linked without -ffast-math, which would turn subnormals off for the whole process.
        return self.cached([compiler, "-shared", "-Wl,-Bsymbolic", *self.openmp, shim, code, *libraries, "-lm"], ".so")

    def plain_runners(self, shim: Path, plain: Path) -> list[Runner]:
        machine = [f"-march={self.options.march}"] + ([] if self.is_wide else ["-mno-avx512f"])
        floats = "-ffp-contract=off" if "--strict-fp" in self.options.mode else "-ffast-math"
        runners = []
        for compiler in ("gcc", "clang-19"):
            for width in (256, 512) if self.is_wide else (256,):
                flags = ["-O3", *machine, floats, "-fopenmp-simd", f"-mprefer-vector-width={width}"]
                flags += ["-fveclib=libmvec"] if "clang" in compiler else []
                if shutil.which(compiler):
                    runners.append(Runner(f"{compiler}/{width}", self.library(shim, compiler, flags, plain), True))
        return runners

    def peer_runners(self, shim: Path, kernel: str) -> list[Runner]:
        """bench/peers/PEER/build KERNEL FOLDER prints a line of things to link for each way it has to do the work."""
        runners = []
        for script in sorted(BENCH.glob("peers/*/build")) if self.options.peers else []:
            for line in run([script, kernel, self.folder], ISA="avx512" if self.is_wide else "avx2").splitlines():
                inputs: list[str | Path] = [word if word.startswith("-") else Path(word) for word in line.split()]
                library = self.cached(["cc", "-shared", "-Wl,-Bsymbolic", shim, *inputs, "-lm"], ".so")
                runners.append(Runner(script.parent.name, library))
        return runners

    def runners(self, source: Path) -> list[Runner]:
        """The reference, ours, and then the others."""
        ours = self.folder / f"{source.stem}.c"
        isa = [f"--isa={self.options.isa}"] * (self.options.isa != "all")
        run(self.kgenc(source, *isa, *self.options.mode, "-o", ours))
        shim = self.shim(source)
        plain = source.parent / "plain.c" if (source.parent / "plain.c").exists() else BENCH / "plain.c"
        return [Runner("reference", self.library(shim, "cc", ["-O2"], plain)),
                Runner("kgenc", self.library(shim, self.options.cc, ["-O2"], ours)),
                *self.plain_runners(shim, plain), *self.peer_runners(shim, source.stem)]

    def module(self, source: Path) -> Path:
        return self.cached([self.options.build / "kgenc", "build", "--isa=scalar", source], ".so")


def race(options: argparse.Namespace, source: Path, module: Path, runners: list[Runner]) -> float:
    """Prints one line, and gives our speed as a multiple of plain C's."""
    # gcc's and clang's OpenMP runtimes take turns on the same cores, so neither may spin for long after its own.
    threads = {"KMP_BLOCKTIME": "200us", "GOMP_SPINCOUNT": "10000"}
    threads |= {"OMP_NUM_THREADS": str(options.threads)} if options.threads else {}
    output = run([options.build / "bench" / "race", module, options.case, str(options.seconds), *options.set, "--",
                  *(runner.library for runner in runners)], OPENBLAS_NUM_THREADS="1", **threads)
    lines = [line.split() for line in output.splitlines()]
    results = [(runner, float(time), float(error)) for runner, (time, error) in zip(runners[1:], lines)]
    plain = [result for result in results if result[0].is_plain]
    allowed = max(ROUNDING, 4 * max(error for _, _, error in plain))
    for runner, _, error in results:
        if not error <= allowed:
            sys.exit(f"{source.stem}: {runner.name} is off by {error:.2g} of the result's norm")
    ours = results[0][1]
    best, seconds, _ = min(plain, key=lambda result: result[1])
    slowest_first = sorted(results[1:], key=lambda result: -result[1])
    fastest = {runner.name: time for runner, time, _ in slowest_first if not runner.is_plain}
    peers = "".join(f"  {time / ours:.2f}x {name}" for name, time in fastest.items())
    print(f"{source.stem:14}{1e6 * ours:14.3f}{1e6 * seconds:14.3f}  {best.name:14}{seconds / ours:6.2f}x{peers}",
          flush=True)
    return seconds / ours


def parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kernels", nargs="*", help=".kdl files, or names of examples; by default all of bench/plain.c")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build folder")
    parser.add_argument("--cc", default="cc", help="the compiler for kgenc's output")
    parser.add_argument("--isa", default="all", help="avx2 holds plain C to AVX2 as well")
    parser.add_argument("--march", default="native", help="the processor that plain C is built for")
    parser.add_argument("--threads", type=int, default=1, help="0 for all")
    parser.add_argument("--case", default="", help="the label of a bench block")
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE")
    parser.add_argument("-D", "--define", action="append", default=[], metavar="NAME=VALUE")
    parser.add_argument("--seconds", type=float, default=1, help="of turns for each kernel")
    parser.add_argument("--peers", action="store_true", help="race the libraries and compilers in bench/peers too")
    parser.add_argument("--only-build", action="store_true")
    for mode in "--strict-fp", "--no-checks":
        parser.add_argument(mode, dest="mode", action="append_const", const=mode, default=[])
    return parser.parse_args(arguments)


def race_all(options: argparse.Namespace,
             runners: Callable[[Builder, Path], list[Runner]] = Builder.runners) -> dict[str, float]:
    """Prints a table, and gives each kernel's ratio."""
    names = options.kernels or sorted(re.findall(r"^(?:void|float) (\w+)\(", (BENCH / "plain.c").read_text(), re.M))
    sources = [Path(name) if name.endswith(".kdl") else ROOT / "examples" / f"{name}.kdl" for name in names]
    builder = Builder(options)
    entries = [(source, builder.module(source), runners(builder, source)) for source in sources]
    if options.only_build:
        return {}
    print(f"{'kernel':14}{'kgenc, us':>14}{'plain, us':>14}  {'built by':14}{'ratio':>7}")
    ratios = {entry[0].stem: race(options, *entry) for entry in entries}
    print(f"{'geometric mean':58}{statistics.geometric_mean(ratios.values()):6.2f}x")
    return ratios


if __name__ == "__main__":
    race_all(parse(sys.argv[1:]))
