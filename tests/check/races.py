"""Oclgrind, which interprets OpenCL, finds no race and no stray access in the examples."""
import glob
import os
import re
import subprocess
import unittest

from cases import SOURCE_ROOT, Checked, CheckTest

DRIVERS = glob.glob("/usr/lib*/oclgrind/liboclgrind-rt-icd.so") + glob.glob("/usr/lib*/liboclgrind-rt-icd.so")

# Enough for several work-groups.
SIZES = {
    "blackscholes": "n=1500", "dot": "n=9000", "dot_simd": "n=500", "element": "elements=5", "gemm": "m=68 n=132 p=20",
    "heat3d": "nk=7 nj=11 ni=36 steps=3", "histogram": "n=20000", "jacobi": "nj=20 ni=140 steps=5",
    "laplace": "h=9 w=100", "magicfilter": "n=20 ndat=40", "mandelbrot": "h=9 w=40 limit=20", "nbody": "n=140",
    "saxpy": "n=5000", "smallmm": "count=40", "spmv": "rows=80", "transpose": "rows=68 cols=72",
}

RACE = """kernel k(n: i64, in at: i32[n], inout y: i32[n]) { forall i in 0..n { y[at[i]] = i32(i); } }
bench k { n = 64; at = 0; }"""


@unittest.skipUnless(DRIVERS, "Oclgrind is not installed")
class Races(CheckTest):
    def setUp(self):
        super().setUp()
        self.write(DRIVERS[0] + "\n", "oclgrind.icd")
        # A file would be emptied by each new OpenCL context.
        os.mkfifo(log := self.folder / "log")
        self.log = open(os.open(log, os.O_RDWR | os.O_NONBLOCK), "rb", buffering=0)
        self.addCleanup(self.log.close)
        self.oclgrind = dict(OCL_ICD_VENDORS=str(self.folder), OCLGRIND_DATA_RACES="1", OCLGRIND_MAX_ERRORS="3",
                             OCLGRIND_NUM_THREADS="1", OCLGRIND_LOG=str(log))

    def findings(self):
        return (self.log.read() or b"").decode()

    def record_sizes(self, source, sizes):
        """Oclgrind is too slow for all the sizes that a check would choose, so it gets these, and ragged ones."""
        for less in 0, 1:
            settings = [f"--set={name}={int(size) - less}" for name, size in re.findall(r"(\w+)=(\d+)", sizes)]
            recorded = self.folder / "recorded" / source.stem
            self.assert_passed(Checked(source, "--isa=scalar", "--record", recorded.parent, *settings))
            (self.cases / source.stem).mkdir(parents=True, exist_ok=True)
            min(recorded.iterdir()).rename(self.cases / source.stem / f"less{less}")

    def test_examples(self):
        for name, sizes in SIZES.items():
            with self.subTest(name):
                source = SOURCE_ROOT / f"examples/{name}.kdl"
                self.record_sizes(source, sizes)
                checked = Checked(source, "-t", "opencl", "--against", self.cases, **self.oclgrind)
                self.assertEqual(self.findings(), "")
                self.assert_passed(checked)

    def test_rows_that_are_promised_to_be_aligned(self):
        checked = Checked(SOURCE_ROOT / "tests/gpu/language.kdl", "-k", "sweeps", "-t", "opencl", "--set=n=3",
                          **self.oclgrind)
        self.assertEqual(self.findings(), "")
        self.assert_passed(checked)

    def test_a_device_that_cannot_round_strictly_is_skipped(self):
        checked = Checked(SOURCE_ROOT / "examples/dot.kdl", "-t", "c,opencl", "--isa=scalar", "--strict-fp",
                          "--set=n=9", **self.oclgrind)
        self.assert_passed(checked)
        self.assertEqual([record["target"] for record in checked.records], ["c"])

    def test_a_race_would_be_seen(self):
        subprocess.run([os.environ["KGENC"], "run", self.write(RACE), "-t", "opencl", "--repeat=1", "--peaks=no"],
                       env={**os.environ, **self.oclgrind}, stdout=subprocess.DEVNULL, check=True)
        self.assertIn("Write-write data race", self.findings())


unittest.main()
