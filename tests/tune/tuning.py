"""What the tuner's tests share."""
import json
import os
import shutil
import sys
from pathlib import Path

sys.path.insert(0, str(Path(os.environ["top_srcdir"], "tests", "runtime")))
import harness  # noqa: E402

KGENC = harness.KGENC
TUNE = (KGENC, "tune", "x.kdl", "--isa", "scalar", "--threads", "1")
# A shard does not race, which makes it the quickest way to search.
FIRST_HALF = ("--shard", "1/2")


class Case(harness.Case):
    def use(self, name):
        shutil.copy(harness.SOURCE / "tests" / "tune" / name, "x.kdl")

    def tune(self, *options, **variables):
        return self.rows(*TUNE, *options, **variables)


def journal(pattern="*.jsonl"):
    """The results in the whole lines of the journals."""
    lines = [line for path in sorted(Path("x.tuned.journal").glob(pattern)) for line in path.read_text().splitlines()]
    return [json.loads(line) for line in lines if line.endswith("}") and '"outcome"' in line]
