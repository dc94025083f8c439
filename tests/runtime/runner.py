"""kgen-run on the CPU: inputs, outputs, reports, batches and plots."""
import csv
import io
import json
import os
import unittest
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from harness import KGEN_RUN, Case

ODD_LABEL = '=a "<b>" & ../c,'


class Runner(Case):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.module = cls.build_module()
        cls.runner = (KGEN_RUN, cls.module, "--peaks", "no")

    def test_report_has_the_promised_fields(self):
        small, stated = self.rows(*self.runner, "grow")
        self.assertEqual((small["kernel"], small["case"], small["target"], small["samples"]), ("grow", "small", "c", 5))
        self.assertEqual(small["parameters"], {"n": 100, "a": 4.0})
        seconds = small["seconds"]
        self.assertTrue(0 <= seconds["min"] <= seconds["median"] <= seconds["max"] and seconds["stddev"] >= 0)
        self.assertTrue(seconds["min"] <= seconds["mean"] <= seconds["max"])
        self.assertEqual((small["flops"], small["bytes"]), (200, 1200))
        self.assertEqual((stated["flops"], stated["bytes"], stated["samples"]), (70, 110, 3))

    def test_flops_are_counted_unless_the_data_decides(self):
        self.assertEqual(self.rows(*self.runner, "triangle")[0]["flops"], 2 * 45)
        self.assertIsNone(self.rows(*self.runner, "hazard")[0]["flops"])

    def test_inout_data_does_not_drift(self):
        x, y = np.arange(100, dtype="f4"), np.ones(100, dtype="f4")
        np.save("x.npy", x)
        np.save("y.npy", y)
        for extra in ([], ["--cold"]):
            self.call(*self.runner, "grow", "--case", "small", "x=x.npy", "y=y.npy", "-o", "out", "--label", "L",
                      *extra)
            np.testing.assert_array_equal(np.load("out/L.y.npy"), 4 * y + x)
        self.assertRegex(Path("out/L.timings").read_text(), r"\Akernel:[\d.]+ [\d.]+ [\d.]+ [\d.]+\n\Z")

    def test_inputs_follow_the_bench_block_and_its_overrides(self):
        row, = self.rows(*self.runner, "inputs", "--set", "n=1<<6", "-o", ".", "--label", "L")
        self.assertEqual(row["parameters"], {"n": 64, "m": 128})
        self.assertEqual(row["results"], {"return": 0.1, "count": 64 * 128})
        self.assertEqual(np.load("L.lists.npy").tolist(), [-1, 2, 300])
        ranges, gaps = np.load("L.ranges.npy"), np.load("L.gaps.npy")
        self.assertTrue(ranges.min() >= -3 and ranges.max() < 64 and len(set(ranges)) > 20)
        self.assertEqual((gaps.min(), gaps.max()), (0, 255))
        i, j = np.indices((64, 128))
        np.testing.assert_array_equal(np.load("L.computes.npy"), (1000 * i + j) * np.array([0.25, 0.5, 2])[j % 3])
        self.assertEqual(np.load("L.return.npy"), 0.1)

    def test_the_seed_decides_the_inputs(self):
        first, again, other = (self.rows(*self.runner, "triangle", "--seed", seed)[0]["results"] for seed in (1, 1, 2))
        self.assertEqual(first, again)
        self.assertNotEqual(first, other)

    def test_files_are_read_in_any_order_of_storage(self):
        data = np.arange(8.0).reshape(2, 4)
        for stored in (data, np.asfortranarray(data), data.astype(">f8")):
            np.save("c.npy", stored)
            np.save("g.npy", np.asarray(stored, dtype="u1"))
            self.call(*self.runner, "inputs", "n=2", "computed=c.npy", "gapped=g.npy", "-o", ".", "--label", "L")
            np.testing.assert_array_equal(np.load("L.computes.npy"), data)
            np.testing.assert_array_equal(np.load("L.gaps.npy"), data)

    def test_wrong_files_are_refused(self):
        command = (*self.runner, "grow", "--case", "small", "x=x.npy")
        self.refuses("cannot read x.npy", *command)
        np.save("x.npy", np.zeros(100, dtype="i4"))
        self.refuses("x.npy holds elements of type i4, but x is f32", *command)
        np.save("x.npy", np.zeros((10, 10), dtype="f4"))
        self.refuses("x.npy has the shape (10, 10), but x has the shape (100,)", *command)
        np.save("x.npy", np.zeros(100, dtype="f4"))
        os.truncate("x.npy", 200)
        self.refuses("x.npy is cut short", *command)
        Path("x.npy").write_text("1 2 3")
        self.refuses("x.npy is not a .npy file", *command)

    def test_bad_requests_are_explained(self):
        for text, *arguments in [
            ("no kernel 'nope'", "nope"), ("labelled 'nope'", "--case", "nope"), ("no variant 'cuda'", "-t", "cuda"),
            ("parameter 'q'", "grow", "q=1"), ("type i64, not '1.5'", "grow", "n=1.5"), ("negative", "grow", "n=-1"),
            ("type i32, not '3000000000'", "inputs", "m=3000000000"), ("m % 2 == 0", "inputs", "m=3"),
            ("too large", "triangle", "n=1<<40"), ("--set n=VALUE", "unbenched"), ("is an output", "unbenched", "y=1"),
            ("not allowed to run on CPU 1000", "--pin", "1000"), ("not a list of CPUs", "--pin", "1-"),
        ]:
            self.refuses(text, *self.runner, *arguments)
        for text, *arguments in [("at least 1, not '0'", "--repeat", "0"), ("no probe 'power'", "--probe", "power"),
                                 ("not 'xml'", "--format", "xml"), ("'--nope' is not known", "--nope")]:
            self.refuses(text, *self.runner, *arguments, status=2)

    def test_empty_arrays_run(self):
        self.assertEqual(self.rows(*self.runner, "inputs", "n=0")[0]["results"]["count"], 0)

    def test_pinning_sets_the_threads(self):
        cpu = max(os.sched_getaffinity(0))
        self.assertEqual(self.rows(*self.runner, "triangle", "--pin", cpu)[0]["threads"], 1)

    def test_a_crash_or_a_hang_spares_the_other_rows(self):
        done = self.call(*self.runner, "hazard", "at=0,1<<44,1", "--json", status=1)
        self.assertIn("hazard at=1<<44 c:scalar: crashed", done.stderr)
        self.assertEqual(len(json.loads(done.stdout)), 2)
        done = self.call(*self.runner, "hazard", "spin=1,2", "--timeout", "1.5", "--json", status=1)
        self.assertIn("spin=1 c:scalar: did not end within 1.5 s", done.stderr)
        self.assertEqual([row["parameters"] for row in json.loads(done.stdout)], [{"spin": 2}])

    def test_a_batch_outlives_its_failures_and_runs_no_shell(self):
        jobs = ("# a comment\n\nfirst triangle 'n=3'\ncrash hazard at=1<<44\nusage --repeat 0\nquote 'open\n"
                "\"$(touch pwned) ../up\" triangle n=4\n")
        done = self.call(*self.runner, "--stdin", "-o", "out", "--json", stdin=jobs, status=1)
        answers = [[(row["tag"], row["flops"]) for row in json.loads(line)] for line in done.stdout.splitlines()]
        self.assertEqual(answers, [[("first", 6)], [], [], [], [("$(touch pwned) ../up", 12)]])
        self.assertEqual([line.split(": ")[1] for line in done.stderr.splitlines()], ["crash", "usage", "quote"])
        self.assertEqual(os.listdir("."), ["out"])
        self.assertEqual(sorted(path.name for path in Path("out").glob("*.timings")),
                         ["$(touch pwned) ..%2Fup.timings", "first.timings"])
        self.assertEqual(self.call(*self.runner, "--stdin", stdin="t list kernels").stdout.split()[-3:],
                         ["unbenched", "t:", "ok"])

    def test_lists_and_queries(self):
        found = ("-L", "/nowhere", "-L", self.shared, "kernels")
        self.assertEqual(self.call(KGEN_RUN, "list", "kernels", *found).stdout.split(),
                         ["grow", "inputs", "triangle", "hazard", "unbenched"])
        self.assertIn("grow\tc:scalar\tcc -O2", self.call(KGEN_RUN, "list", "variants", *found).stdout)
        source_hash = self.rows(*self.runner, "triangle")[0]["source_hash"]
        self.assertIn(f"source_hash: {source_hash}\n", self.call(KGEN_RUN, "query", "version", *found).stdout)
        self.assertRegex(self.call(KGEN_RUN, "list", "devices", "-t", "c").stdout, r"\Acpu\t0\t0\tcpu\t.+\n\Z")
        self.assertIn("name: Linux", self.call(KGEN_RUN, "query", "platform", "-t", "c").stdout)
        self.assertEqual(self.call(KGEN_RUN, "list", "kernels", *found[:-1]).stdout.split()[:2],
                         [f"{self.module}:", "grow"])
        self.refuses("no module in the current folder", KGEN_RUN, "list", "kernels")
        self.refuses("no module 'kernels'", KGEN_RUN, "kernels")

    def test_foreign_libraries_are_refused(self):
        for text, source in [("ABI version 99", "int kgen_module = 99;"), ("not a kernel module", "int other;")]:
            self.call("cc", "-shared", "-fPIC", "-x", "c", "-", "-o", "m.so", stdin=source)
            self.refuses(text, KGEN_RUN, "./m.so")

    def test_labels_stay_text_in_every_format(self):
        self.assertEqual(self.rows(*self.runner, "triangle")[0]["case"], ODD_LABEL)
        text = self.call(*self.runner, "triangle", "grow", "--format", "csv").stdout
        small, _, triangle = csv.DictReader(io.StringIO(text))
        self.assertEqual((triangle["case"], triangle["parameters.a"], small["parameters.a"]),
                         ("'" + ODD_LABEL, "", "4.0"))
        self.assertGreater(float(triangle["seconds.max"]), 0)
        text = self.call(*self.runner, "triangle", "--format", "yaml").stdout
        self.assertIn(f'- version: 1\n  kernel: "triangle"\n  case: {json.dumps(ODD_LABEL)}\n', text)
        self.assertIn('\n  parameters: {"n": 10}\n', text)

    def test_plots_and_peaks(self):
        def drawn(path):
            svg = ElementTree.parse(path).getroot()
            return len(svg.findall(".//{*}circle")), [text.text for text in svg.findall(".//{*}text")]

        self.call(*self.runner, "triangle", "n=8,32,256", "--plot", "sweep.svg")
        marks, texts = drawn("sweep.svg")
        self.assertEqual(marks, 3 + 1)
        self.assertIn(f"triangle {ODD_LABEL} c:scalar", texts)
        row, = self.rows(KGEN_RUN, self.module, "triangle", "--threads", "1", "--plot", "roof.svg")
        self.assertAlmostEqual(row["share_of_bandwidth"], row["gbps"] / row["peak_gbps"])
        table = self.call(KGEN_RUN, self.module, "triangle", "n=8,9", "--threads", "1", XDG_CACHE_HOME=os.getcwd())
        self.assertEqual(table.stdout.count("GB/s, peak"), 1, "measured and recalled peaks are the same")
        self.assertIn("FLOP per byte", drawn("roof.svg")[1])
        self.refuses("needs floating-point work", *self.runner, "hazard", "--plot", "none.svg")


unittest.main()
