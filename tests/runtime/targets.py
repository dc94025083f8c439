"""Running Fortran and OpenCL beside C."""
import os
import shutil
import subprocess
import unittest

import numpy as np

from harness import BUILD, KERNELS, KGEN_RUN, KGENC, QUICK, Case

HAS_OPENCL = (BUILD / "tests/runtime/own_queue").exists() and \
    subprocess.run([KGEN_RUN, "list", "devices", "-t", "opencl"], capture_output=True).returncode == 0
RUN = (KGENC, "run", KERNELS, *QUICK)


class Targets(Case):
    def agrees_with_c(self, target):
        c, other = self.rows(*RUN, "-k", "inputs", "-t", f"c,{target}", "-o", "out")
        self.assertEqual((other["target"], other["results"]), (target, c["results"]))
        self.assertEqual(os.listdir("."), ["out"])
        for name in ("lists", "ranges", "computes", "gaps"):
            np.testing.assert_array_equal(np.load(f"out/inputs-{target}.{name}.npy"),
                                          np.load(f"out/inputs-c-scalar.{name}.npy"))
        return other

    @unittest.skipUnless(shutil.which("gfortran"), "gfortran is not installed")
    def test_fortran(self):
        self.assertIsNone(self.agrees_with_c("fortran")["upload_seconds"])

    @unittest.skipUnless(HAS_OPENCL, "there is no OpenCL device")
    def test_opencl(self):
        row = self.agrees_with_c("opencl")
        self.assertTrue(row["seconds"]["min"] > 0 and row["upload_seconds"] > 0 and row["download_seconds"] > 0)
        run = (*RUN, "-k", "inputs", "-t", "c,opencl")
        self.assertEqual(self.rows(*run, "--device", row["device"][:6].upper(), CLDEVICE="none")[1]["device"],
                         row["device"])
        self.refuses("no OpenCL device matches", *run, CLVENDOR="nobody")
        self.refuses("no OpenCL device matches", *run, "--platform", "99")
        self.refuses("OpenCL error", *run, CLFLAGS="-no-such-option")

    @unittest.skipUnless(HAS_OPENCL, "there is no OpenCL device")
    def test_a_callers_own_queue_and_buffer(self):
        module = self.build_module("-t", "opencl", "-k", "grow")
        # Drivers keep memory until the process ends.
        done = self.call(BUILD / "tests/runtime/own_queue", module, ASAN_OPTIONS="detect_leaks=0")
        self.assertEqual(done.stdout, "15 25 35, 3 samples\n")


unittest.main()
