"""What the tests of `kgenc check` share."""
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np

SOURCE_ROOT = Path(os.environ["top_srcdir"])


class Checked:
    """One run of `kgenc check --json`."""

    def __init__(self, source, *options, **environment):
        result = subprocess.run([os.environ["KGENC"], "check", "--json", source, *options], capture_output=True,
                                text=True, env={**os.environ, **environment})
        self.status, self.errors = result.returncode, result.stderr
        self.records = [r for r in json.loads(result.stdout or "[]") if r["status"] != "skipped"]

    def of(self, kernel):
        return [r for r in self.records if r["kernel"] == kernel]


class CheckTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.cases = self.folder / "cases"

    def write(self, text, name="test.kdl"):
        (self.folder / name).write_text(text)
        return self.folder / name

    def record(self, kernel, inputs, outputs):
        """Adds a case. A Python int is an i64; all else must have its NumPy type."""
        (self.cases / kernel).mkdir(parents=True, exist_ok=True)
        case = self.cases / kernel / f"case{len(list((self.cases / kernel).iterdir()))}"
        case.mkdir()
        for side, values in (("in", inputs), ("out", outputs)):
            for name, value in values.items():
                np.save(case / f"{name}.{side}.npy", np.int64(value) if type(value) is int else value)

    def assert_passed(self, checked):
        self.assertEqual(checked.status, 0, checked.errors)
        self.assertEqual({r["status"] for r in checked.records}, {"passed"})

    def assert_failed(self, checked, kernel, status, text):
        self.assertEqual(checked.status, 1)
        self.assertEqual({r["status"] for r in checked.of(kernel)}, {status}, checked.errors)
        self.assertIn(text, checked.of(kernel)[0]["message"])
        self.assertIn(text, checked.errors)
