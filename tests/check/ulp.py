"""Each math function is within 4 ULP on every target (on OpenCL, within its own limits), special values included."""
import ctypes
import ctypes.util
import unittest

import numpy as np

from cases import Checked, CheckTest

UNARY = "rsqrt exp exp2 log log2 log10 sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh erf".split()
BINARY = ["pow", "atan2"]
# From the OpenCL C specification, "Relative Error as ULPs".
OPENCL_LIMITS = {"pow": 16, "erf": 16, "atan2": 6, "tan": 5, "atan": 5, "tanh": 5, "atanh": 5}
TYPES = {"f32": np.float32, "f64": np.float64}
LIBM = ctypes.CDLL(ctypes.util.find_library("m"))
RANDOM = np.random.default_rng(1)


def arguments(dtype):
    info = np.finfo(dtype)
    edges = [0, info.smallest_subnormal, info.tiny / 3, info.tiny, 1 - info.epsneg, 1, 1 + info.eps, 2, 0.5, np.pi / 2,
             np.pi, info.max, np.inf, np.nan, *np.log([info.max / 2, info.tiny, info.smallest_subnormal * 4]),
             info.maxexp - 0.5, info.maxexp + 1]
    spread = [RANDOM.uniform(0, end, 150) for end in (1, 2, 10, 0.99 * np.log(info.max))]
    spread.append(np.exp2(RANDOM.uniform(info.minexp - info.nmant, info.maxexp - 1, 300)))
    spread.append(1 + np.exp2(RANDOM.uniform(-info.nmant, -1, 100)) * RANDOM.choice([-1, 1], 100))
    values = np.concatenate([edges, *spread]).astype(dtype)
    return np.concatenate([values, -values]), len(edges)


def in_long_double(name, *operands):
    """The value, rounded once to a double."""
    with np.errstate(all="ignore"):
        if name == "rsqrt":
            return (1 / np.sqrt(operands[0].astype(np.longdouble))).astype(np.float64)
        function = LIBM[name + "l"]
        function.restype, function.argtypes = ctypes.c_longdouble, [ctypes.c_longdouble] * len(operands)
        return np.array([function(*values) for values in zip(*(operand.tolist() for operand in operands))])


@unittest.skipIf(np.finfo(np.longdouble).nmant < 63, "long double is no more precise than double")
class Ulp(CheckTest):
    def add_kernel(self, type_name, dtype):
        x, edge_count = arguments(dtype)
        edges = np.concatenate([x[:edge_count], -x[:edge_count]])
        y = np.concatenate([RANDOM.permutation(x), np.tile(edges, len(edges))])
        x = np.concatenate([x, np.repeat(edges, len(edges))])
        with np.errstate(all="ignore"):
            outputs = {f"{name}_of": in_long_double(name, *([x, y] if name in BINARY else [x])).astype(dtype)
                       for name in UNARY + BINARY}
        self.record(f"math_{type_name}", {"n": len(x), "x": x, "y": y}, outputs)
        arrays = ", ".join(f"out {name}: {type_name}[n]" for name in outputs)
        loops = "".join(f"forall i in 0..n {{ {name}_of[i] = {name}(x[i]{', y[i]' * (name in BINARY)}); }}\n"
                        for name in UNARY + BINARY)
        return f"kernel math_{type_name}(n: i64, in x: {type_name}[n], in y: {type_name}[n], {arrays}) {{\n{loops}}}\n"

    def test_functions(self):
        source = self.write("".join(self.add_kernel(*item) for item in TYPES.items()))
        checked = Checked(source, "--against", self.cases)
        self.assert_passed(checked)
        for record in checked.records:
            print(record["kernel"], record["target"], record["isa"] or "",
                  {name[:-3]: errors["ulp"] for name, errors in record["outputs"].items()})
            for name, errors in record["outputs"].items():
                with self.subTest(function=name, kernel=record["kernel"], target=record["target"], isa=record["isa"]):
                    limit = OPENCL_LIMITS.get(name[:-3], 4) if record["target"] == "opencl" else 4
                    self.assertEqual(errors["undetermined"], 0)
                    self.assertLessEqual(errors["ulp"], limit)


unittest.main()
