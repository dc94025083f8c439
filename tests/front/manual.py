"""The examples in docs/language.md compile without a warning, or are refused as they say, and return what they say."""
import re
import subprocess
import tempfile
from pathlib import Path

from cases import KGENC, TOP, wrong_results


def main():
    examples = re.findall(r"^```kdl\n(.*?)^```", (TOP / "docs/language.md").read_text(), re.MULTILINE | re.DOTALL)
    examples.append(re.search(r"^\.EX\n(.*?)^\.EE", (TOP / "man/kgen-kdl.5").read_text(), re.MULTILINE | re.DOTALL)[1])
    assert len(examples) > 10
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "example.kdl")
        for example in examples:
            path.write_text(example)
            run = subprocess.run([KGENC, path, "-o", "-"], capture_output=True, text=True)
            refusal = re.search(r"// error: (.*)", example)
            if refusal:
                assert run.returncode == 1 and refusal[1] in run.stderr.splitlines()[0], (example, run.stderr)
            else:
                assert run.returncode == 0 and not run.stderr, (example, run.stderr)
            if "// returns" in example:
                assert wrong_results(path) == []


main()
