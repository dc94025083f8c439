"""--record and --against, in both layouts."""
import unittest

import numpy as np

from cases import Checked, CheckTest

SOURCE = """
kernel axpy(n: i64, a: f32, in x: f32[n, 2] colmajor, inout y: f32[n], out count: i32) -> f32 {
    forall i in 0..n { y[i] += a * x[i, 1]; }
    count = i32(n);
    return a;
}
bench axpy { n = 5; a = 0.5; }
bench axpy "../up" { n = 2; a = -1; }
"""


class Recording(CheckTest):
    def check(self, option, text=SOURCE):
        return Checked(self.write(text), "--isa=scalar", option, self.cases)

    def test_record_and_replay(self):
        self.assert_passed(self.check("--record"))
        self.assertEqual(sorted(p.name for p in (self.cases / "axpy").iterdir()), ["%2E.%2Fup", "default"])
        case = {p.name[:-4]: np.load(p) for p in (self.cases / "axpy/default").iterdir()}
        self.assertCountEqual(case, ["n.in", "a.in", "x.in", "y.in", "y.out", "count.out", "return.out"])
        np.testing.assert_array_equal(case["y.out"], case["y.in"] + np.float32(0.5) * case["x.in"][:, 1])
        self.assertEqual((case["n.in"], case["count.out"], case["return.out"]), (5, 5, 0.5))
        self.assert_passed(self.check("--against"))
        self.assert_failed(self.check("--against", SOURCE.replace("+=", "-=")), "axpy", "mismatch", "y[0] is")

    def test_wrong_files_are_named(self):
        inputs = {"n": 1, "a": np.float32(2), "x": np.ones((1, 2), "f4"), "y": np.ones(1, "f4")}
        outputs = {"y": np.array([3], "f4"), "count": np.int32(1)}
        self.record("axpy", {**inputs, "x": np.ones((1, 2), "f8")}, outputs)
        self.record("axpy", inputs, {**outputs, "y": np.zeros(2, "f4")})
        self.record("axpy", inputs, {"y": outputs["y"]})
        self.record("axpy", {**inputs, "n": np.int32(1)}, outputs)
        checked = self.check("--against")
        self.assert_failed(checked, "axpy", "bad_data", "case0/x.in.npy holds elements of type f8")
        for text in ("case1/y.out.npy has the shape (2,)", "case2/count.out", "case3/n.in.npy holds"):
            self.assertIn(text, checked.errors)

    def test_raw_bytes(self):
        case = self.cases / "axpy/first"
        case.mkdir(parents=True)
        files = {"n.in": np.int64(2), "a.in": np.float32(2), "x.in": np.array([1, 2, 3, 4], "f4"),
                 "y.in": np.array([1, 1], "f4"), "y.out": np.array([7, 9], "f4"), "count.out": np.int32(2)}
        for name, value in files.items():
            value.tofile(case / name)
        self.assert_passed(self.check("--against"))
        np.array([7, 8], "f4").tofile(case / "y.out")
        self.assert_failed(self.check("--against"), "axpy", "mismatch", "y[1] is 9.0, but should be 8.0")
        np.array([7, 9], "f8").tofile(case / "y.out")
        self.assert_failed(self.check("--against"), "axpy", "bad_data", "first/y.out has 16 bytes")

    def test_no_case_is_a_failure(self):
        (self.cases / "axpy").mkdir(parents=True)
        checked = self.check("--against")
        self.assertEqual(checked.status, 1)
        self.assertIn("there is no recorded case", checked.errors)


unittest.main()
