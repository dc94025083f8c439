"""The CUDA and NVML code, against mock libraries. on-gpu.sh tries the real ones."""
import json
import os
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

import numpy as np

from harness import HERE, KGEN_RUN, KGENC, SOURCE, Case, write_program

NVCC = shutil.which("nvcc")
if not NVCC:
    print("SKIP: the mock needs the CUDA toolkit's cuda.h")
    sys.exit(77)


class Cuda(Case):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        for command in ([NVCC, "-Xcompiler", "-fPIC", "-c", HERE / "mock_nvidia.c", "-o", "mock.o"],
                        ["cc", "-shared", "mock.o", "-o", "libcuda.so.1"],
                        ["ln", "-s", "libcuda.so.1", "libnvidia-ml.so.1"],
                        ["cc", "-shared", "-fPIC", f"-I{SOURCE}/runtime", HERE / "mock_module.c", "libcuda.so.1",
                         "-o", "mock.so"]):
            subprocess.run(command, cwd=cls.shared, check=True)
        os.environ.update(LD_LIBRARY_PATH=f"{cls.shared}:{os.environ.get('LD_LIBRARY_PATH', '')}", KGEN_SYSFS="none")
        cls.runner = (KGEN_RUN, cls.shared / "mock.so", "--peaks", "no")

    def test_devices_are_listed_and_chosen(self):
        self.assertEqual(self.call(KGEN_RUN, "list", "devices", "-t", "cuda").stdout,
                         "cuda\t0\t0\tgpu\tMock X\ncuda\t0\t1\tgpu\tMock Y\n")
        self.assertIn("version: sm_90\n", self.call(KGEN_RUN, "query", "device", "-t", "cuda", "--device", 1).stdout)
        for options, name in [((), "Mock X"), (("--device", 1), "Mock Y"), (("--device", "mock y"), "Mock Y")]:
            self.assertEqual(self.rows(*self.runner, "n=1", *options)[0]["device"], name)
        self.refuses("no CUDA device matches", *self.runner, "n=1", "--device", 2)

    def test_events_time_it_and_data_is_restored(self):
        row, = self.rows(*self.runner, "n=5", "y=2", "-o", ".", "--label", "L")
        self.assertAlmostEqual(row["seconds"]["median"], 2e-3)
        self.assertEqual((row["results"], np.load("L.y.npy").tolist()), ({"return": 3}, [3] * 5))
        self.assertEqual(Path("L.timings").read_text().splitlines()[1:],
                         [f"{name}:2000000.00 2000000.00 2000000.00 0.00" for name in ("upload", "download")])

    def test_a_lost_context_spoils_only_its_own_row(self):
        done = self.call(*self.runner, "n=0,-1,2", "--json", status=1)
        self.assertIn("illegal memory access", done.stderr)
        self.assertEqual([row["parameters"]["n"] for row in json.loads(done.stdout)], [0, 2])

    def test_nvml_reads_the_gpu_in_use(self):
        probes = self.rows(*self.runner, "n=1", "--probe", "energy,temperature", "--device", 1)[0]["probes"]
        self.assertAlmostEqual(probes["energy:gpu:watts"], 300, delta=60)
        self.assertAlmostEqual(probes["energy:gpu:joules"], 2e-3 * probes["energy:gpu:watts"])
        self.assertEqual((probes["temperature:gpu"], probes["energy:cpu"]), (61, None))
        row, = self.rows(*self.runner, "n=1", "--probe", "energy,temperature")
        self.assertEqual(set(row["probes"].values()), {None})
        self.assertEqual(row["unavailable"]["energy:gpu"], "NVML: Not Found")

    def test_the_peak_is_measured_with_valid_ptx(self):
        row, = self.rows(*self.runner, "n=1", "--peaks", "once", XDG_CACHE_HOME=os.getcwd())
        self.assertAlmostEqual(row["peak_gbps"], 2 * 2**20 / 2e-3 / 1e9)
        for name in ("f32.ptx", "f64.ptx"):
            self.assertEqual(Path(name).read_text().count("fma."), 64)
            self.call(NVCC, "-arch=sm_90", "-cubin", name)

    def test_the_build_is_for_the_chosen_device(self):
        echo = write_program("echo-nvcc", '#!/bin/sh\nexit 1\n')
        for device, architecture in [(0, "sm_80"), (1, "sm_90")]:
            self.refuses(f"-arch={architecture} ", KGENC, "run", SOURCE / "examples/saxpy.kdl", "-t", "cuda",
                         "--device", device, NVCC=echo)

    def test_nvrtc_compiles_unless_nvcc_is_asked_for(self):
        run = (KGENC, "run", SOURCE / "examples/jacobi.kdl", "-t", "cuda", "--peaks", "no", "--set", "nj=9")
        launches = set(self.call(*run, "--repeat", 1).stderr.splitlines())
        self.assertEqual(launches, {"kgen_narrow_jacobi_kgen0_kernel<<<18, 64>>>(9)"})
        self.refuses("nvcc exited", *run, NVCCFLAGS="--no-such-option")

    def test_a_real_module_links_and_loads(self):
        self.call(KGENC, "build", SOURCE / "examples/dot.kdl", "-t", "cuda,c", "--isa", "scalar")
        self.assertRegex(self.call(KGEN_RUN, "list", "variants", "dot").stdout, "dot\tcuda\t.*\ndot\tc:scalar\t")


unittest.main()
