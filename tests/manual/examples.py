"""Runs the `console` blocks of each page, in a folder that holds the page's named code blocks."""
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

TOP = Path(os.environ["top_srcdir"])


def run_session(session, folder, environment):
    for command, expected in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", session, re.MULTILINE):
        run = subprocess.run(["bash", "-c", command], cwd=folder, env=environment, text=True,
                             stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        parts = re.split(r"(^\.\.\.\n|\.\.\.)", expected, flags=re.MULTILINE)
        pattern = "".join({"...\n": r"(.*\n)*", "...": ".*"}.get(part) or re.escape(part) for part in parts)
        assert re.fullmatch(pattern, run.stdout), f"$ {command}\nprinted:\n{run.stdout}\nnot:\n{expected}"
        assert run.returncode == int("error:" in expected), f"$ {command}\nexited with {run.returncode}"


def run_page(page):
    with tempfile.TemporaryDirectory() as scratch:
        folder, tools = Path(scratch), Path(scratch, "bin")
        tools.mkdir()
        (tools / "python3").write_text(f'#!/bin/sh\nexec "{sys.executable}" "$@"\n')
        (tools / "python3").chmod(0o755)
        (folder / "examples").symlink_to(TOP / "examples")
        environment = dict(os.environ, PATH=f"{tools}:{os.environ['top_builddir']}:{os.environ['PATH']}")
        for language, name, text in re.findall(r"^```(\w*) ?(\S*)\n(.*?)^```", page.read_text(), re.M | re.S):
            if name:
                (folder / name).write_text(text)
            elif language == "console":
                run_session(text, folder, environment)


if not shutil.which("gfortran"):
    print("SKIP: there is no gfortran")
    sys.exit(77)
pages = [page for page in [*TOP.glob("*.md"), *sorted(TOP.glob("docs/*.md"))] if "\n```console" in page.read_text()]
assert len(pages) >= 4
for page in pages:
    print(page.name, flush=True)
    run_page(page)
