#!/usr/bin/env python3
"""Runs random kernels through `kgenc check`. Each one that fails is made small and saved, with how to run it again.

Odd seeds are checked under --strict-fp. CFLAGS, FCFLAGS and the like reach the compilers as usual.
"""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from generator import random_kernel, render_file
from generator.shrink import shrink

WHOLE_FILE = ("refused", "compile_error")  # one kernel is enough to give these statuses to all
TIME_LIMIT = 600
# One ISA comes first only because it refuses sooner than all of them do.
SCHEDULED_FOR = [("cpu", ["--isa=avx2"]), ("cpu", ["-t", "fortran"]), ("cpu", ["-t", "c"]), ("gpu", ["-t", "cuda"]),
                 ("gpu", ["-t", "opencl"])]


@dataclass
class Verdict:
    kernel: str
    variant: str  # "c:avx2", "fortran"
    status: str
    message: str = ""

    @property
    def has_failed(self):
        return self.status not in ("passed", "skipped")

    @property
    def symptom(self):
        """What must stay the same while a kernel shrinks."""
        if self.status not in WHOLE_FILE + ("fault",):
            return self.status
        line = next((line for line in self.message.splitlines() if re.search(r"error\b.*:", line, re.I)), self.message)
        return re.sub(r"'.*?'|‘.*?’|\S*\d\S*", "", re.split("(?i)error", line, maxsplit=1)[-1])[:60]

    @property
    def selection(self):
        target, _, isa = self.variant.partition(":")
        return ["-t", target] + ["--isa", isa] * bool(isa)


@dataclass
class Outcome:
    passed: Counter = field(default_factory=Counter)
    failures: list = field(default_factory=list)


def float_options(kernel):
    return ["--strict-fp"] * kernel.is_strict


def drop_refused_directives(options, kernel):
    """Leaves a legal schedule. Any other error is left for the check to find."""
    with tempfile.TemporaryDirectory() as folder:
        for selector, selection in SCHEDULED_FOR:
            while directives := kernel.schedules[selector]:
                text = render_file([kernel])
                Path(folder, "one.kdl").write_text(text)
                run = subprocess.run([options.kgenc, "one.kdl", *selection, *float_options(kernel)], cwd=folder,
                                     capture_output=True, text=True, errors="replace", timeout=TIME_LIMIT)
                error = re.search(r"(?m)^one.kdl:(\d+):\d+: error", run.stderr)
                head = text[:text.index(f"schedule {kernel.name} for {selector}")].count("\n") + 1
                if not error or not 0 <= int(error[1]) - head <= len(directives):
                    break
                del directives[int(error[1]) - head - 1]  # the last, if the block as a whole is refused


def make_kernel(options, seed):
    kernel = random_kernel(seed, is_strict=seed % 2 == 1)
    drop_refused_directives(options, kernel)
    return kernel


def read_verdict(record):
    verdict = Verdict(record["kernel"], ":".join(filter(None, [record["target"], record["isa"]])), record["status"],
                      record["message"] or "")
    if verdict.status == "passed" and record["skipped_sizes"]:
        verdict.status, verdict.message = "skipped_sizes", "the kernel should be valid at every size"
    return verdict


def check(options, kernels, selection):
    """The verdicts of one run of kgenc on a file of kernels."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "random.kdl").write_text(render_file(kernels))
        command = [*options.under, options.kgenc, "check", "random.kdl", "--json", *selection,
                   *float_options(kernels[0]), *options.extra]
        environment = {"OMP_WAIT_POLICY": "passive"} | os.environ | {"XDG_CACHE_HOME": options.cache or folder}
        try:
            run = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, errors="replace",
                                 timeout=TIME_LIMIT)
        except subprocess.TimeoutExpired:
            run = subprocess.CompletedProcess(command, 1, "", f"error: kgenc did not end in {TIME_LIMIT} s")
    verdicts = [read_verdict(record) for record in json.loads(run.stdout or "[]")]
    if run.returncode != 0 and not any(verdict.has_failed for verdict in verdicts):
        errors = re.sub(r"(?m)^.*warning: .*\n(^ .*\n|^.*note: .*\n)*", "", run.stderr)
        return [Verdict(kernel.name, "", "refused", f"{errors}exit status {run.returncode}") for kernel in kernels]
    return verdicts


def check_each(options, kernels, selection):
    """The same, but a file that fails as a whole is halved until the kernels at fault stand alone."""
    verdicts = check(options, kernels, selection)
    spoiled = {verdict.variant.partition(":")[0] for verdict in verdicts if verdict.status in WHOLE_FILE}
    if len(kernels) == 1 or not spoiled:
        return verdicts
    if "" in spoiled:
        verdicts = []
    else:
        verdicts = [verdict for verdict in verdicts if verdict.variant.partition(":")[0] not in spoiled]
        selection = ["-t", ",".join(sorted(spoiled))] + ["--isa", options.isa] * bool(options.isa and "c" in spoiled)
    half = len(kernels) // 2
    return verdicts + check_each(options, kernels[:half], selection) + check_each(options, kernels[half:], selection)


def whole_selection(options):
    return ["-t", options.targets] * bool(options.targets) + ["--isa", options.isa] * bool(options.isa)


def make_small(options, kernel, failure):
    """Shrinks the kernel, and gives its failure as it then is."""
    deadline = time.monotonic() + options.shrink
    selection = failure.selection if failure.variant else whole_selection(options)

    def still_fails():
        nonlocal failure
        if time.monotonic() > deadline:
            return False
        same = [verdict for verdict in check(options, [kernel], selection)
                if verdict.has_failed and verdict.symptom == failure.symptom]
        failure = same[0] if same else failure
        return bool(same)

    shrink(kernel, still_fails)
    return failure


def save(options, kernel, failures):
    failure = make_small(options, kernel, failures[0])
    path = Path(options.keep, f"{kernel.name}.kdl").absolute()
    selection = failure.selection if failure.variant else whole_selection(options)
    lines = [shlex.join(["kgenc", "check", str(path), *selection, *float_options(kernel), *options.extra]),
             f"{failure.status} on {', '.join(dict.fromkeys(each.variant or 'any target' for each in failures))}:",
             *failure.message.splitlines()[:12]]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"// {line}\n" for line in lines) + render_file([kernel]))
    return "\n    ".join(line[:240] for line in lines)


def run_batch(options, deadline, seeds):
    outcome = Outcome()
    if time.time() > deadline:
        return outcome
    kernels = [make_kernel(options, seed) for seed in seeds]
    verdicts = check_each(options, kernels, whole_selection(options))
    for kernel in kernels:
        own = [verdict for verdict in verdicts if verdict.kernel == kernel.name]
        failures = [verdict for verdict in own if verdict.has_failed]
        outcome.passed.update({verdict.variant for verdict in own if verdict.status == "passed"}
                              - {failure.variant for failure in failures})
        if failures:
            outcome.failures.append(save(options, kernel, failures))
            print(f"FAIL: {outcome.failures[-1]}", flush=True)
    return outcome


def batches(options):
    """Even seeds and odd ones go into separate files."""
    end = options.seed + options.count
    for start in range(options.seed, end, 2 * options.batch):
        stop = min(end, start + 2 * options.batch)
        yield from filter(None, [range(start, stop, 2), range(start + 1, stop, 2)])


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kgenc", default=os.environ.get("KGENC", "kgenc"), help="the program (default: $KGENC)")
    parser.add_argument("--seed", type=int, default=0, help="of the first kernel (default: 0)")
    parser.add_argument("--count", type=int, default=1000, help="of kernels (default: 1000)")
    parser.add_argument("--seconds", type=float, default=float("inf"), help="start no new file after this long")
    parser.add_argument("--jobs", "-j", type=int, default=1, help="files to check at once (default: 1)")
    parser.add_argument("--batch", type=int, default=20, help="kernels to a file (default: 20)")
    parser.add_argument("--targets", "-t", help="as for kgenc check (default: all that run here)")
    parser.add_argument("--isa", help="as for kgenc check")
    parser.add_argument("--keep", default="random-failures", help="the folder for kernels that fail")
    parser.add_argument("--shrink", type=float, default=120, help="seconds to spend on each of them (default: 120)")
    parser.add_argument("--under", type=shlex.split, default=[], help="a command that runs kgenc check and may fail it")
    parser.add_argument("--cache", type=os.path.abspath, help="a folder that keeps compiled kernels (default: none)")
    parser.add_argument("extra", nargs="*", metavar="-- OPTION", help="further options of kgenc check")
    parser.add_argument("--print", action="store_true", help="only print the kernels")
    options = parser.parse_args()
    options.kgenc = os.path.abspath(options.kgenc) if os.sep in options.kgenc else options.kgenc
    return options


def main():
    options = parse_options()
    if options.print:
        seeds = range(options.seed, options.seed + options.count)
        print(render_file([make_kernel(options, seed) for seed in seeds]))
        return 0
    total = Outcome()
    with ProcessPoolExecutor(options.jobs) as pool:
        for outcome in pool.map(partial(run_batch, options, time.time() + options.seconds), batches(options)):
            total.passed += outcome.passed
            total.failures += outcome.failures
            if outcome.passed or outcome.failures:
                counts = ", ".join(f"{variant} {count}" for variant, count in sorted(total.passed.items()))
                print(f"passed so far: {counts or 'none'}; failed: {len(total.failures)}", flush=True)
    return 0 if total.passed and not total.failures else 1


if __name__ == "__main__":
    sys.exit(main())
