"""`kgenc check` must catch a back end that is wrong. Here the C compiler is handed faulty code in place of kgenc's."""
import sys
import unittest

from cases import Checked, CheckTest

RIGHT_LOOP = "for (int64_t i = 0; i < n; i++) { y[i] = x[i] * x[i] + 1; sum += x[i]; }"

# What runs instead of the right loop, and what `check` should make of it.
PLANTED = {
    "right": (RIGHT_LOOP, "passed", ""),
    "fused": ("for (int64_t i = n; i--;) { y[i] = __builtin_fmaf(x[i], x[i], 1); sum += x[i]; }", "passed", ""),
    "inexact": (RIGHT_LOOP + "if (n > 4) y[4] *= 1.000001f;", "mismatch", "y[4] is 1."),
    "no_tail": (RIGHT_LOOP.replace("i < n", "i < n / 8 * 8"), "mismatch", "y[0] is nan (never written?)"),
    "term_twice": (RIGHT_LOOP + "if (n > 200) sum += x[0];", "mismatch", "the result is"),
    "reads_past": (RIGHT_LOOP + "(void)((volatile float *)x)[n];", "crash", "ending at an unmapped page"),
    "reads_before": (RIGHT_LOOP + "if (n > 1) (void)((volatile float *)x)[-1];", "crash",
                     "starting at an unmapped page"),
    "writes_input": (RIGHT_LOOP + "if (n) *(float *)x = 7;", "mismatch", "it wrote into the input x"),
    "writes_gap": (RIGHT_LOOP + "a[2] = 0;", "mismatch", "it wrote into the gaps of a"),
    "writes_slack": (RIGHT_LOOP + "if (n % 16) y[n] = 0;", "mismatch", "it wrote past the end of y"),
    "threads": (RIGHT_LOOP + "if (n && omp_get_max_threads() > 1) y[0] = 0;", "mismatch", "on 3 threads"),
    "hangs": (RIGHT_LOOP + "while (n == 9) pause();", "hang", "did not end within 3 s, with n = 9"),
    "exits": (RIGHT_LOOP + 'if (n == 2) fputs("last words", stderr), _exit(0);', "crash", "last words"),
    "large_only": (RIGHT_LOOP + "if (n > 2000000) y[n - 1] = 0;", "mismatch", "is 0.0, but should be 1."),
}

KERNEL = """
kernel NAME(n: i64, in x: f32[n], out y: f32[n] align(64), inout a: f32[2, 2] stride(3)) -> f32 {
    var sum: f32;
    forall i in 0..n { y[i] = x[i] * x[i] + 1; sum += x[i]; }
    return sum;
}
bench NAME { n = SIZE; x = random(0.5, 1); }
"""

# The first variant is the one under test; the second is the scalar C that stands in for the interpreter.
COMPILER = """
import os, sys
os.execvp("cc", ["cc"] + [{planted!r} if word.endswith("variant0.c") else word for word in sys.argv[1:]])
"""


class WrongCode(CheckTest):
    def compiler(self, code):
        script = self.write(COMPILER.format(planted=str(self.write(code, "planted.c"))), "compiler.py")
        return {"CC": f"{sys.executable} {script}", "XDG_CACHE_HOME": str(self.folder / "cache")}

    def plant(self, names, *options):
        text = "".join(KERNEL.replace("NAME", name).replace("SIZE", "4000000" if name == "large_only" else "300")
                       for name in names)
        code = "#include <stdint.h>\n#include <stdio.h>\n#include <unistd.h>\nint omp_get_max_threads(void);\n"
        for name in names:
            code += f"""float {name}_kgen0(int64_t n, const float *x, float *y, float *a) {{
                            float sum = 0; {PLANTED[name][0]} return sum; }}\n"""
        return Checked(self.write(text), "--isa=native", "--timeout=3", *options, **self.compiler(code))

    def test_each_planted_fault_is_caught(self):
        checked = self.plant(PLANTED)
        for name, (_, status, text) in PLANTED.items():
            with self.subTest(name):
                if status == "passed":
                    self.assertEqual([r["status"] for r in checked.of(name)], ["passed"], checked.errors)
                else:
                    self.assert_failed(checked, name, status, text)

    def test_strict_fp_demands_the_same_bits(self):
        self.assert_failed(self.plant(["fused"], "--strict-fp"), "fused", "mismatch", "but should be")

    def test_code_that_does_not_compile(self):
        source = self.write(KERNEL.replace("NAME", "f").replace("SIZE", "3"))
        checked = Checked(source, "--isa=native", **self.compiler("#error planted\n"))
        self.assert_failed(checked, "f", "compile_error", "planted")


unittest.main()
