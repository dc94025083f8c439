"""Writes laplace in Halide, in 16-bit lanes over flat rows, with two schedules: laplace.py ISA FOLDER."""

import sys

import halide as hl


def compile_variant(keeps_sums: bool, isa: str, path: str) -> None:
    source, x, y, strip = hl.ImageParam(hl.UInt(8), 2), hl.Var(), hl.Var(), hl.Var()
    wide, across, result = hl.Func(), hl.Func(), hl.Func()
    wide[x, y] = hl.i16(source[x, y])
    across[x, y] = wide[x - 3, y] + wide[x, y] + wide[x + 3, y]
    result[x, y] = hl.u8_sat(10 * wide[x, y] - (across[x, y - 1] + across[x, y] + across[x, y + 1]))
    lanes = 64 if isa == "avx512" else 32
    result.split(y, strip, y, 64, hl.TailStrategy.GuardWithIf).vectorize(x, lanes)
    if keeps_sums:
        across.store_at(result, strip).compute_at(result, y).fold_storage(y, 4).vectorize(x, lanes)
    features = "-avx512-avx512_skylake" if isa == "avx512" else ""
    target = hl.Target(f"x86-64-linux-sse41-avx-avx2-fma-f16c-no_asserts-no_bounds_query{features}")
    result.compile_to_object(path, [source], "halide_laplace", target)


compile_variant(False, sys.argv[1], f"{sys.argv[2]}/laplace_direct.o")
compile_variant(True, sys.argv[1], f"{sys.argv[2]}/laplace_sums.o")
