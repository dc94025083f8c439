"""The examples and random kernels on AArch64 and RISC-V, under emulation. KGEN_TEST_KERNELS tries more random ones."""
import os
import shutil
import subprocess
import sys
import unittest

from cases import SOURCE_ROOT, Checked
from suite import SUITE, PlainCases

RANDOM_KERNELS = os.environ.get("KGEN_TEST_KERNELS", "4")


def arm(vector_bytes):
    return f"qemu-aarch64 -L /usr/aarch64-linux-gnu -cpu max,sve-default-vector-length={vector_bytes}"


class Cross(PlainCases):
    def require(self, *programs):
        for program in programs:
            if not shutil.which(program):
                self.skipTest(f"no {program}")

    def run_on(self, compiler, launcher, isas, examples, seed):
        self.require(compiler, launcher.split()[0])
        environment = dict(CC=compiler, CFLAGS="-O1")
        for name in examples:
            with self.subTest(name):
                self.record_example(name, SUITE[name][2][-3:-1])
                self.assert_passed(Checked(SOURCE_ROOT / f"examples/{name}.kdl", "--against", self.cases, "--isa", isas,
                                           "--launcher", launcher, **environment))
        subprocess.run([sys.executable, SOURCE_ROOT / "tests/random/hunt.py", "--cache", os.environ["XDG_CACHE_HOME"],
                        "--shrink", "0", "--keep", self.folder, "--isa", isas, "--seed", str(seed),
                        "--count", RANDOM_KERNELS, "--", "--launcher", launcher],
                       env=os.environ | environment, check=True)

    def test_neon_and_sve_of_any_length(self):
        self.run_on("aarch64-linux-gnu-gcc", arm(48), "neon,sve", SUITE, 1000)

    def test_sve_256(self):
        self.run_on("aarch64-linux-gnu-gcc", arm(32), "sve256", ["dot", "spmv", "blackscholes"], 2000)

    def test_sve_512(self):
        self.run_on("aarch64-linux-gnu-gcc", arm(64), "sve512", ["laplace", "mandelbrot", "nbody"], 3000)

    def test_riscv(self):
        self.run_on("riscv64-linux-gnu-gcc", "qemu-riscv64 -L /usr/riscv64-linux-gnu", "vector", SUITE, 4000)


if __name__ == "__main__":
    result = unittest.main(exit=False).result
    sys.exit(1 if not result.wasSuccessful() else 77 if len(result.skipped) == result.testsRun else 0)
