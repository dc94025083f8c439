"""What the runtime's tests share: a scratch folder, and running the programs in it."""
import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

KGENC = os.environ["KGENC"]
BUILD = Path(os.environ["top_builddir"])
SOURCE = Path(os.environ["top_srcdir"])
KGEN_RUN = str(BUILD / "kgen-run")
HERE = SOURCE / "tests" / "runtime"
KERNELS = str(HERE / "kernels.kdl")
EXAMPLES = SOURCE / "examples"
SETTINGS = ("CC CFLAGS FC FCFLAGS NVCC NVCCFLAGS LDFLAGS CLFLAGS CLVENDOR CLPLATFORM CLDEVICE CLDEVICETYPE CUDADEVICE "
            "PAPI OPENMP KGEN_ISA KGEN_CACHE_MEGABYTES OMP_NUM_THREADS").split()
QUICK = ("--isa", "scalar", "--peaks", "no")


def environment(**changes):
    kept = {key: value for key, value in os.environ.items() if key not in SETTINGS}
    return {**kept, **{key: str(value) for key, value in changes.items()}}


class Case(unittest.TestCase):
    """Each test starts in an empty folder, inside one that its class shares."""

    @classmethod
    def setUpClass(cls):
        cls.shared = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.shared)

    @classmethod
    def build_module(cls, *options):
        subprocess.run([KGENC, "build", KERNELS, "--isa", "scalar", *options], cwd=cls.shared, env=environment(),
                       check=True)
        return str(cls.shared / "libkernelskernel.so")

    def setUp(self):
        os.chdir(tempfile.mkdtemp(dir=self.shared))

    def call(self, *command, status=0, stdin=None, **variables):
        done = subprocess.run([str(word) for word in command], input=stdin, capture_output=True, text=True,
                              env=environment(**variables), timeout=300)
        self.assertEqual(done.returncode, status, f"{command}\n{done.stdout}{done.stderr}")
        return done

    def rows(self, *command, **options):
        return json.loads(self.call(*command, "--json", **options).stdout)

    def refuses(self, text, *command, status=1, **options):
        self.assertIn(text, self.call(*command, status=status, **options).stderr)


def write_program(name, text):
    Path(name).write_text(text)
    Path(name).chmod(0o755)
    return str(Path(name).resolve())
