"""Searches of real kernels: failures, the journal, spaces, shards and targets."""
import json
import os
import pty
import shutil
import signal
import subprocess
import time
import unittest
import xml.etree.ElementTree as ElementTree
from pathlib import Path

from tuning import FIRST_HALF, KGENC, TUNE, Case, harness, journal

HAS_OPENCL = (harness.BUILD / "tests/runtime/own_queue").exists() and subprocess.run(
    [harness.KGEN_RUN, "list", "devices", "-t", "opencl"], capture_output=True).returncode == 0
FUSSY_COMPILER = """#!/bin/sh
for word; do case $word in *.c) if grep -q 987654321 "$word"; then echo "error: too large" >&2; exit 1; fi;; esac; done
exec cc "$@"
"""
VAST = "".join(f"param P{k} in 1..=100 = 1;\n" for k in range(5)) + """require P0 % 2 == 1 && P1 <= P2;
kernel vast(out y: i64[1]) { y[0] = (P0 + P1 + P2 + P3 + P4) / 1000; }
bench vast {}
"""


class Failures(Case):
    def test_no_failure_ends_the_search_and_no_wrong_candidate_wins(self):
        self.use("hazards.kdl")
        found = self.tune("--strategy", "exhaustive", "--budget", 1000, "--timeout", 3, "--t4", "t4.json",
                          CC=harness.write_program("fussy", FUSSY_COMPILER))
        results = {result["values"]["MODE"]: result for result in journal()}
        self.assertEqual([results[mode]["outcome"] for mode in range(7)],
                         ["ok", "ok", "wrong", "crash", "timeout", "compile_error", "ok"])
        self.assertIn("never written", results[2]["message"])
        self.assertIn("too large", results[5]["message"])
        self.assertEqual((results[7]["code"], results[7]["cost"]), (results[1]["code"], results[1]["cost"]))
        self.assertEqual(found["evaluations"], 8)
        self.assertIn(found["best"], [{"MODE": 1}, {"MODE": 7}])
        self.assertEqual(found["finalists"][0]["values"], {"MODE": 6})
        self.assertIn("never written", found["finalists"][0]["fault"])
        exported = {row["configuration"]["MODE"]: row for row in json.loads(Path("t4.json").read_text())["results"]}
        self.assertEqual([(exported[mode]["invalidity"], exported[mode]["correctness"]) for mode in range(1, 6)],
                         [("correct", 1), ("correctness", 0), ("runtime", 0), ("timeout", 0), ("compile", 0)])
        self.assertAlmostEqual(exported[1]["measurements"][0]["value"], 1e3 * results[1]["cost"])

    def test_a_killed_search_resumes_with_nothing_lost(self):
        self.use("hazards.kdl")
        options = ("--strategy", "exhaustive", "--budget", "5")
        search = subprocess.Popen([*TUNE, *options, "--timeout", "200"], env=harness.environment())
        self.addCleanup(search.kill)
        while len(journal()) < 4 and search.poll() is None:
            time.sleep(0.05)
        self.refuses("another kgenc is tuning", *TUNE, *options)
        search.send_signal(signal.SIGKILL)
        search.wait()
        before = journal()
        with open("x.tuned.journal/copy-c.jsonl", "a") as file:
            file.write('{"search": "exhaustive 0", "values": {"MO')
        found = self.tune(*options, "--timeout", 3)
        self.assertEqual((found["resumed"], found["evaluations"], found["best"]), (4, 5, {"MODE": 1}))
        self.assertEqual((journal()[:4], len(journal())), (before, 5))

    def test_one_lucky_timing_does_not_make_a_winner(self):
        self.use("wasteful.kdl")
        Path("x.kdl").write_text(Path("x.kdl").read_text().replace("] = 64;", "] = 1;"))
        self.tune("--budget", 3, *FIRST_HALF)
        path, (default, other) = Path("x.tuned.journal/copy-c.1-of-2.jsonl"), journal()
        lucky = {**other, "outcome": "ok", "cost": default["cost"] / 10}
        path.write_text("\n".join([*path.read_text().splitlines()[:-1], json.dumps(lucky), ""]))
        found = self.tune("--merge")
        self.assertEqual([row["values"] for row in found["finalists"]], [{"WASTE": 1}, other["values"]])
        self.assertEqual(found["best"], {"WASTE": 1})

    def test_a_change_starts_afresh_and_says_why(self):
        self.use("wasteful.kdl")
        command = (*TUNE, "--budget", 1, *FIRST_HALF)
        self.assertEqual(self.call(*command).stderr + self.call(*command).stderr, "")
        self.assertIn("the compiler flags changed", self.call(*command, CFLAGS="-O1").stderr)
        other = harness.write_program("other", '#!/bin/sh\nexec cc "$@"\n')
        self.assertIn("the compiler changed", self.call(*command, CC=other).stderr)
        path = Path("x.tuned.journal/copy-c.1-of-2.jsonl")
        path.write_text(path.read_text().replace('"device": "', '"device": "another '))
        self.assertIn("the device changed", self.call(*command, CC=other).stderr)
        Path("x.kdl").write_text(Path("x.kdl").read_text().replace("n = 256", "n = 128"))
        self.assertIn("the source changed", self.call(*command, CC=other).stderr)
        self.assertEqual((len(journal()), len(journal("*.old"))), (1, 1))

    def test_bad_requests_are_explained(self):
        self.use("wasteful.kdl")
        for text, options in [("--strategy takes", ("--strategy", "best")), ("--budget", ("--budget", 0)),
                              ("--time takes", ("--time", "2 weeks")), ("--shard", ("--shard", "3/2")),
                              ("--objective takes", ("--objective", "speed"))]:
            self.refuses(text, *TUNE, *options, status=2)
        self.refuses("fits none of the kernels", *TUNE, "--set", "m=3")
        self.refuses("no powercap zone", *TUNE, "--objective", "energy", KGEN_SYSFS="none")
        self.refuses("no results of shards", *TUNE, "--merge")
        self.assertFalse(Path("x.tuned.yaml").exists())


class Spaces(Case):
    def test_a_vast_space_is_sampled_under_its_requirements_and_the_seed_decides_where(self):
        Path("x.kdl").write_text(VAST)
        tried = []
        for seed in (1, 1, 2):
            self.tune("--strategy", "random", "--budget", 21, "--seed", seed, "--restart", *FIRST_HALF)
            tried.append({tuple(result["values"].values()) for result in journal()})
        self.assertEqual((len(tried[0]), tried[0], len(tried[0] & tried[2])), (11, tried[1], 1))
        self.assertTrue(all(point[0] % 2 == 1 and point[1] <= point[2] for point in tried[0] | tried[2]))

    def test_flags_join_the_space_and_a_terminal_sees_progress(self):
        self.use("wasteful.kdl")
        ours, theirs = pty.openpty()
        table = subprocess.run([*TUNE, "-DWASTE=1", "--try-flags=-O0", "--try-flags=-fno-such", "--plot", "x.svg"],
                               stdout=subprocess.PIPE, stderr=theirs, text=True, env=harness.environment(), check=True)
        self.assertRegex(os.read(ours, 10000).decode(), r"copy \[#+ *\] 2 tried, best .* left")
        self.assertIn("1 not compiled, such as compiler flags=-fno-such", table.stdout)
        self.assertEqual({result["values"]["compiler flags"] for result in journal()}, {"", "-O0", "-fno-such"})
        self.assertIn("the effect of compiler flags", "".join(ElementTree.parse("x.svg").getroot().itertext()))

    def test_the_default_stays_where_every_point_is_the_same(self):
        Path("x.kdl").write_text(VAST)
        self.assertIn("The default stays", self.call(*TUNE, "--budget", 20).stdout)
        self.assertEqual(len({result["cost"] for result in journal()}), 1)

    def test_the_schedulers_choices_make_a_space(self):
        shutil.copy(harness.EXAMPLES / "dot.kdl", "x.kdl")
        self.call(KGENC, "tune", "x.kdl", "--budget", 5, "--shard", "1/2")
        self.call(KGENC, "tune", "x.kdl", "--budget", 5, "--shard", "2/2")
        self.assertGreater(len({result["code"] for result in journal() if result["outcome"] in ("ok", "slow")}), 2)


class Sharing(Case):
    def expect_one_whole_search(self, found):
        self.assertEqual((found["best"], found["evaluations"]), ({"WASTE": 1}, 5))
        tried = sorted(result["values"]["WASTE"] for result in journal("*-of-*.jsonl"))
        self.assertEqual(tried, [1, 16, 32, 48, 64, 64])

    def test_shards_divide_the_space_and_merge(self):
        self.use("wasteful.kdl")
        for shard in ("0/2", "1/2"):
            self.call(*TUNE, "--shard", shard)
        self.assertFalse(Path("x.tuned.yaml").exists())
        self.expect_one_whole_search(self.tune("--merge"))

    @unittest.skipUnless(shutil.which("mpirun"), "mpirun is not installed")
    def test_ranks_share_one_search(self):
        self.use("wasteful.kdl")
        self.expect_one_whole_search(self.rows(
            "mpirun", "-n", 2, *TUNE, OMPI_ALLOW_RUN_AS_ROOT=1, OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1,
            OMPI_MCA_rmaps_base_oversubscribe=1, PRTE_MCA_rmaps_default_mapping_policy=":oversubscribe"))


class Targets(Case):
    @unittest.skipUnless(HAS_OPENCL, "there is no OpenCL device")
    def test_outputs_on_a_device_are_poisoned_for_each_candidate(self):
        Path("x.kdl").write_text("""param MODE in 0..=3 = 0;
            kernel twice(n: i64, in x: f32[n], inout sum: f32[n], out y: f32[n]) {
                forall i in 0..n {
                    if MODE != 2 { y[i] = 2 * x[i]; }
                    sum[i] += MODE % 2 == 0 ? x[i] : min(x[i], MODE);
                }
            }
            schedule twice for gpu { blocks i; threads i by 32; }
            bench twice { n = 64; }""")
        self.tune("-t", "opencl", "--strategy", "exhaustive")
        self.assertEqual([result["outcome"] == "wrong" for result in journal()], [False, False, True, False])


if __name__ == "__main__":
    unittest.main()
