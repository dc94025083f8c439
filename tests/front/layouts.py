"""Structs, 16-bit floats and extern functions, against what a C compiler and NumPy make of the same bytes."""
import ctypes
import json
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from cases import HERE, KGENC, load

SOURCE = HERE / "layouts.kdl"

CALLER = r"""
#include "k.h"
#include "again.h"
#include <assert.h>

int main(void) {
    Complex z[2] = {{1, 2}, {3, 4}}, quarter = {0, 1}, total;
    rotate(2, &quarter, z);
    assert(z[0].re == -2 && z[0].im == 1 && z[1].re == -4 && z[1].im == 3);

    /* 0x3c00 is 1.0, and 0x4000 is 2.0. */
    Particle p[2] = {{true, 0.1, -5000000, {2, 4}, 0x3c00, {0, 8}, -3}, {false, 1, 7, {2, 4}, 0, {0, 16}, 3}};
    advance(2, p, &total);
    assert(p[0].alive && p[0].x == 0.1 + 2 && p[0].id == 5000000 && p[0].heat == 0x4000 && p[0].class_ == 1);
    assert(!p[1].alive && p[1].x == 1 && p[1].id == -7 && p[1].class_ == 0 && p[1].speed[1] == 4 && total.re == 24);

    Sample samples[100], bins[4] = {{0, 0}};
    for (int i = 0; i < 100; i++) samples[i] = (Sample){0.5f, i % 3};
    gather(100, samples, bins);
    assert(bins[0].value == 17 && bins[0].bin == 34 && bins[2].bin == 33 && bins[3].bin == 0);
    return 0;
}
"""

OWN_FUNCTIONS = """
extern fn triple(x: i32, y: f64) -> f64 from "own.h";
extern fn seven() -> i64 from "own.h";
kernel own(n: i64, out y: f64[n]) -> f64 {
    forall i in 0..n { y[i] = triple(i32(i + seven()), 0.5); }
    return triple(2, 1);
}
bench own { n = 20; }
"""

FROM_FILE = 'kernel k(in h: f16[2]) -> f32 { return h[0] + h[1]; } bench k { h = "h.npy"; }'
BESSEL = 'extern fn j0(x: f64) -> f64 from "math.h"; kernel k(x: f64) -> f64 { return j0(x); }'


def run(*command, cwd):
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


def structs_have_the_layout_of_c(scratch):
    Path(scratch, "main.c").write_text(CALLER)
    run(KGENC, SOURCE, "-o", "k.c", "--isa=native", cwd=scratch)
    run(KGENC, SOURCE, "-o", "again.c", "--isa=scalar", "--prefix=again_", cwd=scratch)
    run("cc", "-std=c99", "-Wall", "-Wextra", "-Werror", "main.c", "k.c", "again.c", "-lm", cwd=scratch)
    run("./a.out", cwd=scratch)


def call(function, *arrays):
    function(ctypes.c_int64(len(arrays[0])), *(array.ctypes for array in arrays))


def assert_same_floats(actual, expected):
    assert np.array_equal(actual, expected, equal_nan=True)
    assert np.array_equal(np.signbit(actual), np.signbit(expected) | np.isnan(expected) & np.signbit(actual))


def bf16_values(bits):
    return (bits.astype(np.uint32) << 16).view(np.float32)


def nearest_bf16(x):
    _, exponent = np.frexp(x.astype(np.float64))
    step = np.ldexp(1.0, np.maximum(exponent, -125) - 8)
    return (np.rint(x / step) * step).astype(np.float32)


def halves_convert_exactly(narrow, widen):
    """Every 16-bit value; and every tie between two, with the floats on either side of it."""
    bits = np.arange(1 << 16, dtype=np.uint16)
    x, y = np.empty((2, len(bits)), np.float32)
    call(widen, bits, bits, x, y)
    assert_same_floats(x, bits.view(np.float16).astype(np.float32))
    assert_same_floats(y, bf16_values(bits))
    ties = np.concatenate([(x[:-1] + x[1:]) / 2, y[:-1] / 2 + y[1:] / 2, np.float32([65520, 3.3961775e38])])
    low_nan = np.uint32([0x7f800001]).view(np.float32)
    wide = np.concatenate([x, y, ties, np.nextafter(ties, np.inf), np.nextafter(ties, -np.inf), low_nan])
    h, b = np.empty((2, len(wide)), np.uint16)
    call(narrow, wide, h, b)
    assert_same_floats(h.view(np.float16), wide.astype(np.float16))
    assert_same_floats(bf16_values(b), nearest_bf16(wide))


def halves_on_each_target(scratch):
    for isa in "scalar", "vector", "native":
        library = load(SOURCE, f"--isa={isa}", "-k", "narrow", "-k", "widen")
        halves_convert_exactly(library.k_narrow, library.k_widen)
    if shutil.which("gfortran"):
        run(KGENC, SOURCE, "-o", "k.f90", cwd=scratch)
        run("gfortran", "-std=f2018", "-Wall", "-Werror", "-shared", "-fPIC", "k.f90", "-o", "f.so", cwd=scratch)
        library = ctypes.CDLL(f"{scratch}/f.so")
        halves_convert_exactly(library.narrow_fortran, library.widen_fortran)


def a_changed_header_is_compiled_again(scratch):
    Path(scratch, "own.kdl").write_text(OWN_FUNCTIONS)
    for factor, result in (3, 7), (4, 9):
        triple = f"static inline double triple(int x, double y) {{ return {factor} * x + y; }}"
        Path(scratch, "own.h").write_text(triple + "\n#define seven() 7\n")
        report = run(KGENC, "run", "own.kdl", "--isa=native", "--repeat=1", "--json", cwd=scratch)
        assert json.loads(report)[0]["results"]["return"] == result, report


def numpy_files_hold_float16(scratch):
    Path(scratch, "file.kdl").write_text(FROM_FILE)
    np.save(f"{scratch}/h.npy", np.float16([0.5, 2]))
    report = run(KGENC, "run", "file.kdl", "--isa=scalar", "--repeat=1", "--json", cwd=scratch)
    assert json.loads(report)[0]["results"]["return"] == 2.5, report


def on_gpus(scratch):
    Path(scratch, "bessel.kdl").write_text(BESSEL)
    refusal = subprocess.run([KGENC, "bessel.kdl", "-t", "opencl"], cwd=scratch, stderr=subprocess.PIPE, text=True)
    assert refusal.returncode == 1
    assert "bessel.kdl:1:11: error: the target opencl has no function 'j0'" in refusal.stderr
    assert "return 4 * x + y;" in run(KGENC, "own.kdl", "-t", "opencl", "-o", "-", cwd=scratch)
    assert "j0(" in run(KGENC, "bessel.kdl", "-t", "cuda", "-o", "-", cwd=scratch)
    run(KGENC, SOURCE, "-o", "k.cu", cwd=scratch)
    assert "__ldg(&s[" in Path(scratch, "k.cu").read_text()
    assert "rotate_cuda(int64_t n, const Complex *angle, Complex *z," in Path(scratch, "k_cuda.h").read_text()
    if shutil.which("nvcc"):
        run("nvcc", "-Werror", "all-warnings", "-ptx", "k.cu", cwd=scratch)


def main():
    np.seterr(all="ignore")
    with tempfile.TemporaryDirectory() as scratch:
        structs_have_the_layout_of_c(scratch)
        halves_on_each_target(scratch)
        a_changed_header_is_compiled_again(scratch)
        numpy_files_hold_float16(scratch)
        on_gpus(scratch)
        run(KGENC, "check", SOURCE, "--isa=native", cwd=scratch)


main()
