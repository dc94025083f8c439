"""The right answers for pitfalls.kdl, worked out here, on every target and ISA."""
import os
import re
import shutil
import subprocess
import unittest
from fractions import Fraction

import numpy as np

from cases import SOURCE_ROOT, Checked, CheckTest

SOURCE = SOURCE_ROOT / "tests/check/pitfalls.kdl"
RANDOM = np.random.default_rng(1)
SIZES = (0, 1, 3, 8, 9, 31, 67)
f32, f64, i32, u8, u32, u64 = np.float32, np.float64, np.int32, np.uint8, np.uint32, np.uint64


def integers(low, end, *shape, dtype=i32):
    return RANDOM.integers(low, end, shape, dtype)


def quotient(a, b):
    return (np.abs(a) // np.abs(b) * np.sign(a) * np.sign(b)).astype(i32)


def hashed(values):
    total = 0
    for value in values:
        total = (total * 31 + int(value)) % 2**64
    return total


def tile_edges():
    for m, n in ((0, 0), (1, 1), (3, 0), (2, 7), (5, 17), (7, 65), (131, 1027)):
        x, a = integers(1, 99, n), integers(0, 99, m, n)
        yield dict(m=m, n=n, x=x, a=a), dict(a=a + x + np.arange(m, dtype=i32)[:, None])


def masked_tail():
    for n in SIZES:
        x = integers(0, 99, n).astype(f32)
        yield dict(n=n, x=x), dict(y=x + f32(1))


def lanes_off():
    for n in SIZES:
        x, at = integers(-2, 3, n), RANDOM.choice([0, n - 1, n, -1, 2**31 - 1, -2**31], n).astype(i32)
        shifted = [x[i + 1] if i + 1 < n else x[i - 1] if i else 0 for i in range(n)]
        gathered = [x[k] if 0 <= k < n and x[k] else -1 for k in at]
        yield dict(n=n, at=at, x=x), dict(shifted=np.array(shifted, i32), gathered=np.array(gathered, i32),
                                          quotient=np.array([1000 // v if v else 0 for v in x], i32))


def row_off():
    for k in (-1, 1, 2):
        a = integers(0, 99, 2, 37)
        after = a.copy()
        if k == 1:
            after[k, 1:-1] = a[k, :-2] + a[k, 2:]
        yield dict(m=2, n=37, k=k, a=a), dict(a=after)


def tall():
    for m, n in ((0, 5), (5, 0), (70001, 1), (1, 70001)):
        k, j, i = np.indices((m, n, 2))
        yield dict(m=m, n=n), dict(a=(k * 7 + j * 3 + i).astype(u8))


def steps():
    for n in (-4, -3, -2, 0, 9, 10, 40):
        x, y = integers(-99, 99, n + 4, dtype=np.int64), integers(-99, 99, n + 4, dtype=np.int64)
        new_y = y.copy()
        for i in range(n, -3, -2):
            new_y[i + 3] += x[i + 2]
        orders = (range(n, -3, -2), range(n, -4, -3), None, range(-3, n + 1, 5))
        hashes = [hashed([7, 0, -7] if order is None else [x[i + 3] for i in order]) for order in orders]
        yield dict(n=n, x=x, y=y), dict(y=new_y, hashes=np.array(hashes, u64))


def second_row():
    for n in (1, 17, 33, 35, 131):
        a = integers(0, 99, 5, n).astype(f32)
        yield dict(m=5, n=n, a=a), dict(b=a + f32(1))


def scatter():
    for n in (*SIZES, 50001):
        at, x, zeros = integers(0, 3, n), integers(0, 999, n), np.zeros(3, i32)
        bins = [x[at == k] for k in range(3)]
        yield (dict(n=n, at=at, x=x, sums=zeros, highest=zeros, last=zeros),
               dict(sums=np.array([b.sum() for b in bins], i32),
                    highest=np.array([b.max(initial=0) for b in bins], i32),
                    last=np.array([b[-1] if len(b) else 0 for b in bins], i32)))


def across_barrier():
    a = integers(0, 999, 37, 32)
    yield dict(n=37, a=a), dict(a=np.roll(a[:, ::-1] + np.arange(32, dtype=i32), -1, axis=1))


def negatives():
    a, b = (grid.ravel().astype(i32) for grid in np.meshgrid([-2**31 + 1, *range(-9, 10)], [-4, -3, -1, 1, 2, 3, 31]))
    rows = [quotient(a, b), np.fmod(a, b), a % b, a >> np.abs(b), quotient(a, 4), np.fmod(a, 4), a % -4, a >> 2]
    yield dict(n=len(a), a=a, b=b), dict(r=np.array(rows, i32))


def narrow():
    a, b, c = integers(0, 256, 99, dtype=u8), integers(0, 256, 99, dtype=u8), integers(0, 65536, 99, dtype=np.uint16)
    rows = [(a + b) // u8(2), a - b > 100, (c * c) >> np.uint16(8), ~a, a & u8(15), (a.view(np.int8) >> 1).astype(i32)]
    yield dict(n=99, a=a, b=b, c=c), dict(r=np.array([row.astype(u32) for row in rows]))


def unsigned_types():
    edges = np.array([1, 3, 2**31, 2**32 - 1, 2**53 + 1, 2**63 - 1, 2**63, 2**63 + 1025, 2**64 - 1], u64)
    a, b = np.repeat(edges, len(edges)), np.tile(edges, len(edges))
    rows = [a // b, a % b, a < b, np.maximum(a, b), a >> u64(3), a.astype(u32) // u32(3), a * b]
    yield dict(n=len(a), a=a, b=b), dict(r=np.array([row.astype(u64) for row in rows]),
                                         f=np.array([a.astype(f64), a.astype(u32).astype(f64)]))


def not_a_number():
    for values in ([np.nan, 1, -2, np.inf, np.nan, 3], [np.nan] * 6):
        a, b = np.repeat(np.array(values, f32), 6), np.tile(np.array(values, f32), 6)
        yield dict(n=36, a=a, b=b), {"r": np.array([np.fmin(a, b), np.fmax(a, b)]), "least": np.fmin.reduce(a),
                                     "return": np.fmax.reduce(a)}


def literals():
    yield {}, dict(single=np.array([0.1, 16777215, 1e-45, 3.4028235e38, -0.0, np.pi, -np.inf], f32),
                   twice=np.array([0.1, 0.1 + 0.2, 5e-324, 1.7976931348623157e308, -0.0, np.pi, -np.inf]),
                   long=np.array([-2**63, 2**32]), word=np.array([-2**31], i32), wide=np.array([2**64 - 1], u64))


def fusing():
    a = RANDOM.uniform(1, 2, 37)
    c = -(a * a)
    fused = [float(Fraction(x) ** 2 + Fraction(z)) for x, z in zip(a, c)]
    yield dict(n=37, a=a, c=c), dict(r=np.array([np.zeros(37), np.zeros(37), fused]))


def parentheses():
    (a, b, c), k = RANDOM.uniform(0.1, 9, (3, 37)).astype(f32), integers(0, 999, 37)
    yield (dict(n=37, a=a, b=b, c=c, k=k),
           dict(r=np.array([a - (b - c), a / (b / c), a, a + (b + c), a * -(b + c), a + f32(1.5)]),
                q=np.array([1000 * (k // 7), k & 1, (k & 12) + (k >> 1 | 1)], i32)))


def names():
    local = integers(0, 99, 19)
    t = ((2 * ((local + 5) * 2 + 1 - 5 + 2) + 5) ^ 3) + 4
    yield dict(int=19, real=i32(5), local=local), dict(threadIdx=((2 * t + 1) * (1 - t)).astype(i32))


class Pitfalls(CheckTest):
    def test_right_values(self):
        for kernel in re.findall(r"^kernel (\w+)", SOURCE.read_text(), re.MULTILINE):
            for inputs, outputs in globals()[kernel]():
                self.record(kernel, inputs, outputs)
        self.assert_passed(Checked(SOURCE, "--against", self.cases, "--strict-fp"))
        # Without --strict-fp, min and max reductions and fused sums take other paths.
        self.assert_passed(Checked(SOURCE, "--against", self.cases, "-k", "not_a_number", "-k", "fusing"))

    def test_a_long_statement_in_a_file_with_an_awkward_name(self):
        terms = " + ".join(f"({' + '.join(f'a_rather_long_name[i] * {j * 25 + k}' for k in range(25))})"
                           for j in range(40))
        source = self.write(f"""kernel f(n: i64, in a_rather_long_name: i32[n], out y: i32[n]) {{
                                    for i in 0..n {{ y[i] = {terms}; }} }}""", "a \"quoted\"\nname *\\.kdl")
        self.record("f", dict(n=2, a_rather_long_name=np.array([1, -2], i32)), dict(y=np.array([499500, -999000], i32)))
        targets = "c,fortran" if shutil.which("gfortran") else "c"
        self.assert_passed(Checked(source, "--against", self.cases, "--line-directives", "--isa=scalar", "-t", targets))

    def test_a_multiple_of_the_alignment_counts(self):
        source = self.write("kernel f(n: i64, inout y: f32[n] align(64)) { forall i in 0..n { y[i] += 1; } }")
        unaligned = self.write(source.read_text().replace(" align(64)", ""), "unaligned.kdl")
        for isa in ("sse2", "avx2"):
            bodies = [subprocess.run([os.environ["KGENC"], path, f"--isa={isa}", "--no-checks", "-o", "-"], check=True,
                                     capture_output=True, text=True).stdout for path in (source, unaligned)]
            self.assertEqual([bool(re.search(r"load_aligned", body)) for body in bodies], [True, False])


unittest.main()
