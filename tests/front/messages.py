"""The files in messages/ give exactly the messages that they list, and no others.

`//^ error: text` stands for a message about the last line of code above it. A message about a `-D` value follows the
`// options:` line. `// ----` starts another program. A failure prints a patch that brings the files up to date.
"""
import difflib
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from cases import DUMP_IR, HERE


def annotated(program, scratch):
    """The program with the messages that it gives in place of those that it lists."""
    lines = [line for line in program.splitlines() if not line.lstrip().startswith("//^")]
    options = lines[0].split()[2:] if lines[0].startswith("// options:") else []
    Path(scratch, "test.kdl").write_text("\n".join(lines) + "\n", encoding="utf-8")
    run = subprocess.run([DUMP_IR, *options, "test.kdl"], cwd=scratch, capture_output=True, encoding="utf-8")
    assert run.returncode == (": error: " in run.stderr), run.stderr
    subject = 0
    for origin, number, message in re.findall(r"^(test\.kdl|-D \w+):(\d+):\d+: (.*)", run.stderr, re.MULTILINE):
        at = int(number) - 1
        if message.startswith("note") and origin == "test.kdl" and at != subject:
            message = message.replace("note", f"note, line {at - subject:+}", 1)
        elif not message.startswith("note"):
            subject = at
        lines[subject] += "\n" + re.match(" *", lines[subject])[0] + "//^ " + message
    assert "kgenc:" not in run.stderr, run.stderr
    return "\n".join(lines) + "\n"


def main():
    paths = sorted(HERE.glob("messages/*.kdl"))
    assert paths
    differences = []
    with tempfile.TemporaryDirectory() as scratch:
        for path in paths:
            expected = path.read_text(encoding="utf-8")
            actual = "// ----\n".join(annotated(program, scratch) for program in expected.split("// ----\n"))
            name = str(path)
            differences += difflib.unified_diff(expected.splitlines(True), actual.splitlines(True), name, name)
    sys.stdout.writelines(differences)
    return bool(differences)


sys.exit(main())
