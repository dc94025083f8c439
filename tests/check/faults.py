"""Errors in a kernel that only its data bring out, and right kernels that might be taken for wrong ones."""
import unittest

from cases import Checked, CheckTest

PARAMETERS = "n: i64, in at: i32[n], in x: f32[n], out y: f32[n], out k: i32[n], inout s: f32[4, 4] colmajor"
BENCH = "n = 6; at = [3, 1, 0, 1, 6, 2]; x = [0.5, 1, 2, 3, 4, 3e9];"

FAULTS = {
    "forall i in 0..n { y[i] = x[at[i]]; }": "x[6] is out of bounds: index must be in 0..6 when i = 4, with n = 6",
    "for i in 0..n { s[1, at[i]] = 1; }": "s[1, 6] is out of bounds: index 2 must be in 0..4 when i = 4",
    "let v = x[0..4]; y[0] = v[at[4]];": "lane 6 is out of bounds: the vector has 4 lanes",
    "forall i in 0..4 { y[at[i]] = x[i]; }": "race: y[1] is written when i = 3, and written when i = 1",
    "forall i in 0..4 { s[i, 2] = s[at[i], 2]; }": "race: s[0, 2] is read when i = 2, and written when i = 0",
    "forall i in 0..2 { y[i] = s[at[i], 0]; s[1 + 2 * i, 0] += 1; }":
        "s[1, 0] is read when i = 1, and updated when i = 0",
    "forall i in 0..4 { if i < 2 { s[at[i], 0] += 1; } else { s[at[i], 0] *= 2; } }":
        "s[1, 0] is updated when i = 3, and updated when i = 1",
    "forall i in 0..4 { next s[at[i], 0] = 1; }": "s[1, 0] is written when i = 3, and written when i = 1",
    "forall j in 0..2 { forall i in 0..2 { y[at[2 * j + i]] = 1; } }":
        "y[1] is written when j = 1, i = 1, and written when j = 0, i = 1",
    "forall i in 0..n { k[i] = at[i] * 400000000; }": "signed overflow: 6 * 400000000 in i32 when i = 4",
    "forall i in 0..n { k[i] = 7 / at[i]; }": "division by zero: 7 / 0 in i32 when i = 2",
    "forall i in 0..n { k[i] = 1 << (at[i] * 11); }": "shift past the width: 1 << 33 in i32 when i = 0",
    "forall i in 0..n { k[i] = i32(x[i]); }": "float that does not fit its integer: i32(3e+09)",
    "y[3] = 1; for i in 0..n { y[i] = y[at[i]]; }": "y[1] is read before it has been written when i = 1",
    "y[0] = 0; forall i in 0..n { y[i] += x[i]; }": "y[1] is updated before it has been written when i = 1",
}

RIGHT = """
// Its indices are valid only at the bench block's size.
kernel gather(n: i64, in at: i32[n], in x: f32[n], out y: f32[n]) { forall i in 0..n { y[i] = x[at[i]]; } }
bench gather { n = 40; at = random(0, 40); }

kernel shuffle(n: i64, m: i64, in at: i32[n], out y: f32[n]) { forall i in 0..n { y[at[i]] = f32(i); } }
bench shuffle { n = 50; m = 1000 / n; at[i] = i32(i * 7 % n); }

kernel blocks(n: i64, inout y: f32[n]) { assume n % 8 == 1; forall i in 0..n { y[i] = 2 * y[i]; } }
bench blocks { n = 201; }

kernel strided(m: i64, n: i64, ld: i64, inout a: f32[m, n] stride(ld)) { forall j in 0..m, i in 0..n { a[j, i] += 1; } }
bench strided { m = 20; n = 20; ld = 32; }

kernel wraps(n: i64, in x: i32[n]) -> i32 { var sum: i32; forall i in 0..n { sum += x[i]; } return sum; }
bench wraps { n = 100; x = random(1000000000, 2000000000); }

kernel cancels(n: i64, in x: f32[n]) -> f32 { var sum: f32; forall i in 0..n { sum += x[i]; } return sum; }
bench cancels { n = 10000; x[i] = i % 2 == 0 ? 1e6 : 0.1 - 1e6; }

kernel partly(n: i64, out y: f32[n]) { forall i in 0..n by 2 { y[i] = 1; } }
bench partly { n = 33; }
"""

CHAOS = """
kernel logistic(n: i64, in x: f32[n], out steps: i32[n]) {
    forall i in 0..n {
        var v = x[i];
        steps[i] = -1;
        for t in 0..200 {
            v = 3.9 * v - 3.9 * v * v;
            if v < 0.1 { steps[i] = i32(t); break; }
        }
    }
}
bench logistic { n = 300; }
"""

# Too long for the interpreter, and with errors that grow exponentially: in the worst case only, and in fact.
RECURRENCES = """
kernel wave(n: i64, steps: i64, inout u: f32[n], inout v: f32[n]) {
    repeat steps {
        forall i in 1..n - 1 { v[i] += 0.3 * (u[i - 1] - 2 * u[i] + u[i + 1]); }
        forall i in 1..n - 1 { u[i] += 0.9 * v[i]; }
    }
}
bench wave { n = 10000; steps = 500; }

kernel lorenz(n: i64, steps: i64, inout p: f64[3, n]) {
    forall i in 0..n {
        var x = p[0, i]; var y = p[1, i]; var z = p[2, i];
        repeat steps {
            let dx = 10 * (y - x); let dy = x * (28 - z) - y; let dz = x * y - 2.67 * z;
            x += 0.004 * dx; y += 0.004 * dy; z += 0.004 * dz;
        }
        p[0, i] = x; p[1, i] = y; p[2, i] = z;
    }
}
bench lorenz { n = 400; steps = 30000; }
"""


class Faults(CheckTest):
    def test_each_fault_is_reported_with_its_line_and_values(self):
        text = "".join(f"kernel k{k}({PARAMETERS}) {{ {body} }} bench k{k} {{ {BENCH} }}\n"
                       for k, body in enumerate(FAULTS))
        checked = Checked(self.write(text), "--isa=scalar")
        for k, (body, message) in enumerate(FAULTS.items()):
            with self.subTest(body):
                self.assert_failed(checked, f"k{k}", "fault", message)
                self.assertEqual(checked.of(f"k{k}")[0]["line"], k + 1)

    def test_a_fault_at_the_end_of_a_long_run(self):
        source = self.write("""kernel f(n: i64, in at: i32[n], inout y: f32[n]) { forall i in 0..n { y[at[i]] += 1; } }
                               bench f { n = 5000000; at[i] = i32(i + 1); }""")
        self.assert_failed(Checked(source, "--isa=scalar"), "f", "fault", "y[5000000] is out of bounds")

    def test_right_kernels_pass(self):
        checked = Checked(self.write(RIGHT), "--isa=native")
        self.assert_passed(checked)
        self.assertGreater(checked.of("gather")[0]["skipped_sizes"], 10)
        self.assertIn("gather is not checked at such sizes", checked.errors)
        self.assertGreater(checked.of("blocks")[0]["sizes"], 5)
        self.assertGreater(checked.of("strided")[0]["sizes"], 15)

    def test_what_rounding_decides_is_checked_under_strict_fp(self):
        checked = Checked(self.write(CHAOS), "--isa=native")
        self.assert_passed(checked)
        loose, strict = (r["outputs"]["steps"] for r in checked.records)
        self.assertEqual([r["strict_fp"] for r in checked.records], [False, True])
        self.assertGreater(loose["undetermined"], 0)
        self.assertGreater(loose["compared"], 0)
        self.assertEqual((strict["undetermined"], strict["absolute"]), (0, 0))

    def test_unstable_recurrences_are_not_taken_for_wrong(self):
        self.assert_passed(Checked(self.write(RECURRENCES), "--isa=native"))

    def test_bad_requests(self):
        source = self.write("kernel f(n: i64, out y: f32[n]) { assume n > 2; y[0] = 1; }")
        for options, status, text in (([], 1, "--set n="), (["--set=m=1"], 1, "no kernel has such a parameter"),
                                      (["--set=n"], 2, "NAME=VALUE"), (["--set=n=1 + 1"], 1, "n > 2"),
                                      (["--set=n=3", "--case=none"], 1, "there is no case 'none'")):
            with self.subTest(options):
                checked = Checked(source, "--isa=scalar", *options)
                self.assertEqual(checked.status, status)
                self.assertIn(text, checked.errors)

    def test_checking_nothing_is_no_pass(self):
        source = self.write("kernel f(out y: f32) { y = 1; }")
        for options, text in (([], "nothing could be checked"), (["-t", "c"], "cannot check the target c")):
            checked = Checked(source, "--isa=scalar", *options, CC="absent")
            self.assertEqual(checked.status, 1)
            self.assertIn(text, checked.errors)


unittest.main()
