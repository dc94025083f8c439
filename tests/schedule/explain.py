"""`kgenc explain`: what the default scheduler finds, that its output can be pasted, and what is refused."""

import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(os.environ["top_srcdir"])


def kgenc(text, *arguments):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "x.kdl").write_text(text)
        return subprocess.run([os.environ["KGENC"], *arguments, "x.kdl"], cwd=folder, text=True, capture_output=True)


class Defaults(unittest.TestCase):
    def test_each_kind_of_nest_gets_its_schedule(self):
        done = kgenc((ROOT / "tests/schedule/shapes.kdl").read_text(), "explain", "--json", "--isa=avx2")
        schedules = {record["kernel"]: record["schedule"] for record in json.loads(done.stdout)}
        expected = {
            "contraction": ["distribute j;", "vectorize j by 16;", "unroll i by", "stage b at k_tile;"],
            "column_walk": ["order i, j;", "unroll i by 4;"],
            "rows": ["vectorize j", "unroll i by 4;"],
            "window": ["peel x;", "unroll y by"],
            "transposition": ["vectorize i", "stage a at"],
            "records": ["vectorize i"],
            "running_sum": ["vectorize i"],
            "scatter": ["spread bins at i by 4;"],
            "diverge": ["vectorize i", "dynamic;"],
        }
        self.assertEqual(set(schedules), set(expected))
        for kernel, directives in expected.items():
            for directive in directives:
                self.assertIn(directive, schedules[kernel])

    def test_a_pasted_schedule_gives_the_same_code(self):
        files = [*ROOT.glob("examples/*.kdl"), *ROOT.glob("bench/extra/*.kdl"), ROOT / "tests/schedule/shapes.kdl"]
        for file in files:
            text = file.read_text()
            for options in (["--isa=avx512"], ["-t", "fortran"]):
                with self.subTest(file=file.name, options=options):
                    options = [*options, "-I", str(file.parent)]
                    pasted = kgenc(text + kgenc(text, "explain", *options).stdout, "-o", "-", *options)
                    self.assertEqual(pasted.returncode, 0, pasted.stderr)
                    self.assertEqual(pasted.stdout, kgenc(text, "-o", "-", *options).stdout)

    def test_remarks_say_why(self):
        text = """kernel k(n: i64, in at: i32[n], in x: f32[n], out y: f32[n], inout z: f32[n]) {
            forall i in 0..n { y[i] = exp(x[at[i]]); }
            for i in 1..n { z[i] += z[i - 1]; }
        }"""
        output = kgenc(text, "explain", "--isa=avx2").stdout
        self.assertRegex(output, r"x\.kdl:2: .*'x' is gathered")
        self.assertRegex(output, r"x\.kdl:3: 'i_2' is not vectorised, because 'z\[i\]'")

    def test_narrow_lanes(self):
        done = kgenc((ROOT / "examples/laplace.kdl").read_text(), "--isa=avx2", "--dump-after=narrow", "-o", "-")
        self.assertIn("var sum: i16", done.stderr)
        self.assertIn("saturate_u8(sum)", done.stderr)

    def test_assembly_and_analyser(self):
        done = kgenc((ROOT / "examples/dot.kdl").read_text(), "explain", "--asm", "--analyser", "cat")
        self.assertEqual(done.returncode, 0, done.stderr)
        labels = re.findall(r"^\.L\w+:", done.stdout, re.M)
        self.assertTrue(labels and labels.count(labels[0]) == 2, done.stdout)


class Refusals(unittest.TestCase):
    KERNEL = """kernel k(n: i64, inout a: f32[n, n], in b: f32[n, n], inout y: f32[n]) {
        for i in 1..n, j in 0..n - 1 { a[i, j] = a[i - 1, j + 1] + b[i, j]; }
        forall p in 0..n, q in 0..p { y[p] += b[p, q]; }
        forall r in 0..n { var s: f32 = 0; for t in 0..n { s += b[r, t]; } y[r] = s; }
    }
    """

    def test_messages(self):
        for directives, message in [
            ("order j, i;", r"would change the result: 'a\[i, j\]' is written on line 2 when i = \d+"),
            ("tile i, j by 4, 4 into io, jo;", "would change the result"),
            ("vectorize i;", r"'i' cannot run in lanes: 'a\[i, j\]' is written"),
            ("parallel i;", "'i' cannot run on threads"),
            ("vectorize t;", "float updates in a 'for' keep their order"),
            ("order q, p;", "'q' cannot go outside 'p', since its bounds depend on it"),
            ("order t, r;", "'distribute' can make them so"),
            ("distribute r;", "'s' would have to be kept for every iteration of 'r'"),
            ("vectorize j by 3;", "a power of two"),
            ("vectorize j; unroll j by 2;", "'j' is already vectorised"),
            ("vectorize r; vectorize t;", "inside a vector loop"),
            ("parallel p; parallel q;", "cannot run on threads"),
            ("unroll j;", "no constant trip count"),
            ("split j by 0 into a, b;", "a constant from 1 to"),
            ("split j by 4;", "is written 'split LOOP by NUMBER into NAME, NAME;'"),
            ("split j by 4 into i, x;", "another loop is called 'i'"),
            ("vectorize z;", "no loop is called 'z' at this point; the loops are: i, j, p, q, r, t"),
            ("vectorise j;", "'vectorise' is not a directive for a CPU; there are: .*vectorize"),
            ("stage a at i;", "only what is read can be staged"),
            ("stage b at i;", "too large or has no constant bound"),
            ("stage c at i;", "no array called 'c'"),
            ("stream y;", "never reads"),
            ("peel r;", "no wrap-around"),
            ("spread y at q by 4;", "constant size"),
            ("fuse i, p;", "different bounds"),
        ]:
            with self.subTest(directives):
                done = kgenc(self.KERNEL + f"schedule k for cpu {{ {directives} }}", "--isa=avx2", "-o", "-")
                self.assertEqual((done.returncode, done.stdout), (1, ""))
                self.assertRegex(done.stderr, rf"x\.kdl:6:\d+: error: .*({message})")

    def test_unknown_selector(self):
        done = kgenc(self.KERNEL + "schedule k for avx3 { }", "-o", "-")
        self.assertEqual(done.returncode, 1)
        self.assertIn("avx3", done.stderr)


if __name__ == "__main__":
    unittest.main()
