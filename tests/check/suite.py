"""Each example gives what bench/plain.c gives, on every target and ISA, at sizes 0, 1, odd and large."""
import ctypes
import subprocess
import unittest

import numpy as np

from cases import SOURCE_ROOT, Checked, CheckTest

RANDOM = np.random.default_rng(1)
f32, f64, i32 = np.float32, np.float64, np.int32


def floats(*shape, dtype=f32, low=0.0, high=1.0):
    return RANDOM.uniform(low, high, shape).astype(dtype)


def integers(end, *shape, dtype=i32):
    return RANDOM.integers(0, max(end, 1), shape).astype(dtype)


def spmv(rows, cols):
    start = np.concatenate(([0], np.cumsum(integers(40 if cols else 0, rows)))).astype(i32)
    nnz = int(start[-1])
    return dict(rows=rows, cols=cols, nnz=nnz, start=start, col=integers(cols, nnz), value=floats(nnz), x=floats(cols),
                y=floats(rows))


# For each: its arguments in order, its `out` and `inout` arrays, and its sizes.
SUITE = {
    "saxpy": (lambda n: dict(n=n, a=f32(0.3), x=floats(n), y=floats(n)), "y", [(0,), (1,), (77,), (600001,)]),
    "dot": (lambda n: dict(n=n, x=floats(n), y=floats(n)), "", [(0,), (1,), (77,), (300001,)]),
    # It fixes an order of its own, so only sums that are exact can be expected to agree.
    "dot_simd": (lambda n: dict(n=n, x=integers(16, n, dtype=f32), y=integers(16, n, dtype=f32)), "",
                 [(0,), (1,), (77,), (30001,)]),
    "jacobi": (lambda nj, ni, steps: dict(nj=nj, ni=ni, steps=steps, w=floats(5, high=0.4), a=floats(nj, ni)), "a",
               [(0, 0, 2), (1, 1, 1), (3, 3, 1), (13, 37, 0), (13, 37, 5), (601, 1031, 11)]),
    "heat3d": (lambda nk, nj, ni, steps: dict(nk=nk, nj=nj, ni=ni, steps=steps, c=f64(0.1),
                                              u=floats(nk, nj, ni, dtype=f64)), "u",
               [(0, 0, 0, 1), (1, 1, 1, 1), (3, 3, 3, 2), (5, 7, 19, 3), (61, 67, 101, 7)]),
    "magicfilter": (lambda n, ndat: dict(n=n, ndat=ndat, taps=floats(16, dtype=f64), x=floats(ndat, n, dtype=f64).T,
                                         y=floats(n, ndat, dtype=f64).T), "y",
                    [(0, 3), (3, 0), (1, 1), (5, 7), (37, 19), (123, 1501)]),
    "laplace": (lambda h, w: dict(h=h, w=w, src=integers(256, h, w, 3, dtype=np.uint8),
                                  dst=integers(256, h, w, 3, dtype=np.uint8)), "dst",
                [(0, 0), (1, 1), (3, 3), (7, 45), (401, 643)]),
    "gemm": (lambda m, n, p: dict(m=m, n=n, p=p, a=floats(m, p), b=floats(p, n), c=floats(m, n)), "c",
             [(0, 0, 0), (3, 5, 0), (1, 1, 1), (13, 37, 11), (203, 301, 523)]),
    "smallmm": (lambda count: dict(count=count, **{name: floats(count, 5, 5, dtype=f64) for name in "abc"}), "c",
                [(0,), (1,), (13,), (10001,)]),
    "element": (lambda elements, points: dict(elements=elements, points=points,
                                              node=integers(points, elements, 5, 5, 5), d=floats(5, 5),
                                              weight=floats(elements, 5, 5, 5), u=floats(points), force=floats(points)),
                "force", [(0, 0), (1, 1), (7, 301), (1001, 100125)]),
    "blackscholes": (lambda n: dict(n=n, rate=f32(0.02), vol=f32(0.3), spot=floats(n, low=50, high=150),
                                    strike=floats(n, low=50, high=150), years=floats(n, low=0.25, high=5),
                                    call=floats(n)), "call", [(0,), (1,), (77,), (200001,)]),
    "mandelbrot": (lambda h, w: dict(h=h, w=w, limit=i32(100), count=integers(1, h, w)), "count",
                   [(0, 0), (1, 1), (13, 37), (131, 203)]),
    "nbody": (lambda n: dict(n=n, soft=f32(0.01), pos=floats(3, n), mass=floats(n), acc=floats(3, n)), "acc",
              [(0,), (1,), (77,), (601,)]),
    "spmv": (spmv, "y", [(0, 0), (1, 1), (5, 0), (77, 31), (30001, 20001)]),
    "histogram": (lambda n: dict(n=n, bytes=integers(256, n, dtype=np.uint8), bins=integers(99, 256, dtype=np.uint32)),
                  "bins", [(0,), (1,), (77,), (3000001,)]),
    "transpose": (lambda rows, cols: dict(rows=rows, cols=cols, a=floats(rows, cols), b=floats(cols, rows)), "b",
                  [(0, 5), (1, 1), (13, 37), (1001, 1203)]),
}


def as_c(value):
    if isinstance(value, np.ndarray):
        return ctypes.c_void_p(value.ctypes.data)
    return ctypes.c_int64(value) if isinstance(value, int) else np.ctypeslib.as_ctypes_type(value.dtype)(value)


class PlainCases(CheckTest):
    def setUp(self):
        super().setUp()
        library = self.folder / "plain.so"
        subprocess.run(["cc", "-O1", "-shared", "-fPIC", SOURCE_ROOT / "bench/plain.c", "-o", library, "-lm"],
                       check=True)
        self.plain = ctypes.CDLL(str(library))

    def record_plain(self, function, arguments, output):
        function.restype = ctypes.c_float
        changed = {output: arguments[output].copy(order="K")} if output else {}
        result = function(*map(as_c, {**arguments, **changed}.values()))
        self.record(function.__name__, arguments, changed or {"return": f32(result)})

    def record_example(self, name, sizes):
        make, output, _ = SUITE[name]
        for size in sizes:
            self.record_plain(self.plain[name], make(*size), output)


class Suite(PlainCases):
    def test_examples(self):
        for name, (_, _, sizes) in SUITE.items():
            with self.subTest(name):
                self.record_example(name, sizes)
                checked = Checked(SOURCE_ROOT / f"examples/{name}.kdl", "--against", self.cases)
                self.assert_passed(checked)
                self.assertEqual(len({r["case"] for r in checked.records}), len(sizes))


if __name__ == "__main__":
    unittest.main()
