"""Races and out-of-bounds accesses: those that are refused, those that become entry checks, and those that are fine."""
import os
import re
import subprocess
import tempfile
import unittest

PARAMETERS = """n: i64, m: i64, k: i64, w: i32, flag: bool, in x: f32[n], in short: f32[m], in taps: f32[16],
    in at: i32[n], inout y: f32[n], inout a: f32[n, n], inout s: f32"""

REFUSED = {
    "forall i in 1..n { y[i] = y[i - 1]; }":
        ["race on 'y': y[1] is written when i = 1 and read when i = 2", "use 'next' to read the old values, or 'for'"],
    "repeat m { forall i in 1..n { y[i] = y[i - 1]; } }": ["y[1] is written when repetition = 0, i = 1"],
    "forall i in 100..n { y[i] = y[i - 100]; }": ["y[100] is written when i = 100 and read when i = 200"],
    "forall j in 1..n, i in 0..n - 1 { a[j, i] = a[j - 1, i + 1]; }":
        ["a[1, 1] is written when j = 1, i = 1 and read when j = 2, i = 0"],
    "forall i in 0..n { y[i] = y[n - 1 - i]; }": ["y[0] is written when i = 0 and read when i = 1"],
    "forall i in 0..n { y[i / 2] = x[i]; }": ["y[0] is written when i = 0 and written when i = 1",
                                              "element of its own"],
    "forall i in 0..n { s += x[i]; y[i] = s; }": ["s is updated when i = 0 and read when i = 1", "no value until"],
    "forall i in 0..n { y[0] += x[i]; y[0] *= 2; }": ["y[0] is updated when i = 0", "one kind of operator"],
    "forall i in 0..n { if x[i] > s { s = x[i]; } }": ["race on 's'", "x = max(x, e)"],
    "forall i in 0..n { next y[0] = y[i]; }": ["y[0] is written when i = 0 and written when i = 1"],
    "forall i in 0..n - 4 { y[i..i + 4] = f32x4(1); }": ["y[1] is written when i = 0 and written when i = 1"],
    "while s > 1 { forall i in 1..n - 1 { y[i] = y[i + 1]; } s = y[1]; }": ["race on 'y'"],
    "forall r in 0..n - 1 { forall i in at[r]..at[r + 1] { y[r] = x[i]; } }": ["race on 'y'"],
    "forall i in 0..n { y[i] = x[i + 1]; }": ["'x[i + 1]' is out of bounds when n = 1, i = 0: index 1 is not in 0..1"],
    "for i in n..0 by -1 { y[i] = 1; }": ["'y[i]' is out of bounds when n = 1, i = 1"],
    "forall j in 0..n, i in 0..=n { a[j, i] = 0; }": ["index 1 of dimension 2 is not in 0..1"],
    "s = x[n];": ["'x[n]' is out of bounds when n = 0"],
    "let v = taps[0..4]; for i in 0..5 { s += v[i]; }": ["lane 4 is out of bounds when i = 4: the vector has 4 lanes"],
    "for i in 0..16 by 4 { s += hsum(taps[i + 1..i + 5]); }": ["when i = 12: index 16 is not in 0..16"],
}

CHECKED = {
    "s = x[0];": ["n != 0"],
    "s = x[0] + x[2] + x[1];": ["n >= 3"],
    "forall i in 0..n { y[i] = short[i]; }": ["m >= n"],
    "forall i in 0..n { y[i] = taps[i]; }": ["n <= 16"],
    "for i in 0..n by 8 { y[i..i + 8] = f32x8(0); }": ["n % 8 == 0"],
    "if flag { s = x[k]; }": ["!flag || k >= 0", "!flag || n > k"],
    "assume k >= 0 && m + k <= n; forall i in 0..m { y[i] = y[i + k]; }": ["k <= 0 || k >= m"],
    # None is needed.
    "assume n >= 1; s = x[0];": [],
    "assume n % 8 == 0; for i in 0..n by 8 { y[i..i + 8] = f32x8(0); }": [],
    "for i in 0..n by 8 { store(y[i..i + 8], f32x8(0), i + iota(8) < n); }": [],
    "forall i in 0..n { y[i] = i > 0 ? x[i - 1] : x[min(i + 1, n - 1)]; }": [],
    "forall i in 0..n { if i + 1 < n && x[i + 1] > 0 { y[i] = x[mod(i - 3, n)]; } }": [],
    "for i in 0..n { if i == 0 { continue; } y[i] = y[i - 1]; }": [],
    "forall i in 0..n / 2 { y[i] = x[2 * i] + x[2 * i + 1]; }": [],
    "forall i in 0..n { next y[i] = y[n - 1 - i]; }": [],
    "forall i in 0..n, j in 0..i { let t = a[i, j]; a[i, j] = a[j, i]; a[j, i] = t; }": [],
    "for p in 0..n { forall i in p + 1..n, j in p + 1..n { a[i, j] -= a[i, p] * a[p, j]; } }": [],
    "forall j in 1..n - 1, i in 1..n - 1 { if (i + j) % 2 == 0 { a[j, i] = a[j - 1, i] + a[j, i + 1]; } }": [],
    "var t: f32[n * m]; forall j in 0..n, i in 0..m { y[j] += t[0]; }": [],
    # The data decide, so a check could reject a valid call.
    "forall i in 0..n { if x[i] > 0 { y[i] = short[i]; } }": [],
    "for i in 0..n { if x[i] > 0 { break; } y[i] = short[i]; }": [],
    "forall i in 0..n { y[at[i]] = short[at[i]]; }": [],
    "forall i in 0..n { if at[i] == w { s = x[i]; } }": [],
}


def generate(body):
    with tempfile.NamedTemporaryFile("w", suffix=".kdl") as source:
        source.write(f"kernel f({PARAMETERS}) {{\n{body}\n}}\n")
        source.flush()
        return subprocess.run([os.environ["KGENC"], source.name, "--isa=scalar", "-o", "-"], capture_output=True,
                              text=True, timeout=120)


class Proofs(unittest.TestCase):
    def test_refused(self):
        for body, texts in REFUSED.items():
            with self.subTest(body):
                result = generate(body)
                self.assertEqual(result.returncode, 1)
                self.assertEqual(result.stderr.count("error:"), 1, result.stderr)
                for text in texts:
                    self.assertIn(text, result.stderr)

    def test_checked(self):
        for body, conditions in CHECKED.items():
            with self.subTest(body):
                result = generate(body)
                self.assertEqual(result.returncode, 0, result.stderr)
                self.assertCountEqual(re.findall(r'"([^"]*) does not hold, so ', result.stdout), conditions)

    def test_gives_up_on_what_is_too_hard(self):
        index = "i"
        for prime in (3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41):
            index = f"max(({index} * {prime + 2} + k) / {prime} % {prime * 40}, min(m / {prime}, abs(i - {prime})))"
        self.assertEqual(generate(f"forall i in 0..n {{ y[{index}] += x[i]; }}").returncode, 0)


unittest.main()
