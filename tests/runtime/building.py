"""kgenc's run, build, config and compare: settings, the cache, compilers, and what a user takes away."""
import ctypes
import json
import os
import platform
import shutil
import signal
import subprocess
import time
import unittest
from pathlib import Path

from harness import EXAMPLES, KGEN_RUN, KGENC, QUICK, Case, environment, write_program

SOURCE = "param K = 2;\nkernel %s(x: f64) -> f64 { return K * x; }\nbench %s { x = 21; repeat 1; }\n"


class Building(Case):
    def setUp(self):
        super().setUp()
        Path("a.kdl").write_text(SOURCE % ("twice", "twice"))
        self.cache = Path("cache").resolve()
        self.compiler = write_program("logging-cc", '#!/bin/sh\necho "$*" >>log\nexec cc "$@"\n')

    def run_counting(self, *options, **variables):
        """The kernel's result, and how often the compiler ran."""
        Path("log").write_text("")
        row, = self.rows(KGENC, "run", "a.kdl", *QUICK, *options,
                         **{"CC": self.compiler, "XDG_CACHE_HOME": self.cache, **variables})
        return row["results"]["return"], len(Path("log").read_text().splitlines())

    def entries(self):
        return sorted(self.cache.glob("kgenc/builds-1/*"))

    def test_the_cache_sees_source_compiler_and_flags(self):
        self.assertEqual(self.run_counting(), (42, 3))
        self.assertEqual(self.run_counting(), (42, 0))
        self.assertEqual(self.run_counting("--set", "x=1"), (2, 0))
        self.assertEqual(self.run_counting("-D", "K=3"), (63, 2))
        self.assertEqual(self.run_counting(CFLAGS="-O1"), (42, 3))
        write_program(self.compiler, Path(self.compiler).read_text() + "# a new release\n")
        self.assertEqual(self.run_counting(), (42, 3))
        Path("a.kdl").write_text(Path("a.kdl").read_text().replace("K * x", "K + x"))
        self.assertEqual(self.run_counting()[0], 23)

    def test_an_entry_cut_short_is_built_again(self):
        self.run_counting()
        for entry in self.entries():
            os.truncate(entry, entry.stat().st_size // 2)
        self.assertEqual(self.run_counting(), (42, 3))
        self.assertEqual(self.run_counting(), (42, 0))

    def test_parallel_runs_survive_each_others_evictions(self):
        variables = environment(XDG_CACHE_HOME=self.cache, KGEN_CACHE_MEGABYTES=0)
        runs = [subprocess.Popen([KGENC, "run", "a.kdl", *QUICK, "--json"], stdout=subprocess.PIPE, env=variables)
                for _ in range(4)]
        self.assertEqual([json.loads(run.communicate()[0])[0]["results"]["return"] for run in runs], [42] * 4)
        self.assertEqual(self.entries(), [])

    def test_it_runs_without_a_cache_folder(self):
        Path("tmp").mkdir()
        self.assertEqual(self.run_counting(XDG_CACHE_HOME=Path("a.kdl").resolve(), TMPDIR="tmp"), (42, 3))
        self.assertEqual(os.listdir("tmp"), [])

    def test_an_interrupt_leaves_no_temporary_files(self):
        slow = write_program("slow-cc", '#!/bin/sh\ntouch "$TMPDIR/litter" started\nexec sleep 60\n')
        run = subprocess.Popen([KGENC, "run", "a.kdl"], env=environment(CC=slow, XDG_CACHE_HOME=self.cache),
                               preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
        while not Path("started").exists() and run.poll() is None:
            time.sleep(0.01)
        run.send_signal(signal.SIGINT)
        self.assertEqual(run.wait(), -signal.SIGINT)
        self.assertEqual(self.entries(), [])

    def test_compilers_get_no_shell_and_their_errors_are_whole(self):
        self.run_counting(CFLAGS="-O0 '-DX=a b;$(touch pwned)' -DY=`touch${IFS}pwned`")
        self.assertFalse(Path("pwned").exists())
        loud = write_program("loud-cc", "#!/bin/sh\nseq 30000 >&2\nexit 3\n")
        text = self.call(KGENC, "run", "a.kdl", CC=loud, status=1).stderr
        self.assertIn("exited with status 3", text)
        self.assertIn("".join(f"{line}\n" for line in range(1, 30001)), text)
        self.refuses("'no-such-cc' is not installed", KGENC, "run", "a.kdl", CC="no-such-cc")

    def test_openmp_is_used_where_the_compiler_has_it(self):
        plain = write_program("plain-cc", '#!/bin/sh\ncase "$*" in *-fopenmp*) exit 1;; esac\nexec cc "$@"\n')
        for variables, threads in [({}, 3), ({"CC": plain}, 1), ({"CC": plain}, 1), ({"OPENMP": "false"}, 1)]:
            self.assertEqual(self.rows(KGENC, "run", "a.kdl", *QUICK, "--threads", 3, **variables)[0]["threads"],
                             threads)

    @unittest.skipUnless(platform.machine() == "x86_64", "the intrinsics are x86-64's")
    def test_the_lean_header_has_the_intrinsics_of_isas_that_this_cpu_may_lack(self):
        command = [KGENC, "run", EXAMPLES / "laplace.kdl", "--isa", "avx512", "--peaks", "no", "--repeat", "1"]
        done = subprocess.run(command, env=environment(CFLAGS="-O0 -Werror"), capture_output=True, text=True)
        self.assertTrue(done.returncode == 0 or "cannot run the variant" in done.stderr, done.stderr)

    def test_a_kernel_may_have_any_name(self):
        Path("a.kdl").write_text(SOURCE % ("main", "main"))
        self.assertEqual(self.rows(KGENC, "run", "a.kdl", *QUICK)[0]["kernel"], "main")

    def test_settings_are_layered(self):
        def settings(*options, **variables):
            found = self.rows(KGENC, "config", *options, XDG_CONFIG_HOME=os.getcwd(), **variables)
            return {key: (item["value"], item["origin"].split("/")[-1]) for key, item in found.items()}

        self.assertEqual(settings()["OPENMP"], ("true", "default"))
        Path("kgenc").mkdir()
        Path("kgenc/config.yaml").write_text("# mine\nCFLAGS: -O3\nopenmp: false\n")
        Path("other.yaml").write_text("version: 1\nCC: clang\n")
        self.assertEqual(settings()["OPENMP"], ("false", "config.yaml:3"))
        self.assertEqual(settings(CFLAGS="")["CFLAGS"], ("", "environment"))
        other = settings("--config", "other.yaml", OPENMP="No")
        self.assertEqual([other[key][0] for key in ("CC", "CFLAGS", "OPENMP")], ["clang", "-O2", "false"])

    def test_wrong_settings_are_located(self):
        for text, message in [("CFLAG: -O3", "did you mean 'CFLAGS'"), ("OPENMP: 7", "true or false"),
                              ("CFLAGS: [a, b]", "must be a text"), ("FC: true", "name of a program"),
                              ("CC: gcc", "given twice"), ("version: 2", "version 1"), ("a: b: c", "not allowed")]:
            Path("c.yaml").write_text(f"CC: cc\n{text}\n")
            errors = self.call(KGENC, "config", "--config", "c.yaml", status=1).stderr
            self.assertTrue(errors.startswith("c.yaml:2:") and message in errors, errors)
        Path("c.yaml").write_text("# mine\nCC: clang\n", encoding="utf-16-le")
        self.refuses("save it as UTF-8", KGENC, "config", "--config", "c.yaml")
        self.refuses("OPENMP is 'maybe' in the environment", KGENC, "config", OPENMP="maybe")
        self.refuses("cannot read none.yaml", KGENC, "run", "a.kdl", "--config", "none.yaml")

    def test_a_module_is_an_ordinary_library_with_the_users_objects_in_it(self):
        for value in (7, 8):
            self.call("cc", "-c", "-fPIC", "-x", "c", "-", "-o", "own.o", stdin=f"int own(void) {{ return {value}; }}")
            self.call(KGENC, "build", "a.kdl", "--isa", "scalar", "--link", "own.o", "-o", f"lib{value}.so")
            library = ctypes.CDLL(f"./lib{value}.so")
            library.twice.restype = ctypes.c_double
            self.assertEqual((library.own(), library.twice(ctypes.c_double(4))), (value, 8))

    def test_the_debug_flavour_maps_to_the_source(self):
        Path("a.kdl").write_text("kernel f(out y: f64) {\n    y = 1;\n}\n")
        self.call(KGENC, "build", "a.kdl", "--isa", "scalar", "--debug")
        self.assertIn("a.kdl", self.call("readelf", "--debug-dump=decodedline", "libakernel_debug.so").stdout)
        self.assertIn("-O0 -g", self.rows(KGEN_RUN, "a", "--debug", "--repeat", 1)[0]["compiler"])

    def test_only_its_own_files_are_replaced(self):
        build = (KGENC, "build", "a.kdl", "--isa", "scalar")
        self.refuses("--force", *build, "-o", "a.kdl")
        self.call(*build)
        self.call(*build, "-D", "K=4")
        self.call(*build, CC="false", status=1)
        self.assertEqual(self.rows(KGEN_RUN, "a")[0]["results"], {"return": 84})

    def test_a_program_needs_nothing_of_kgenc(self):
        """It is built for another architecture, if the tools for that are here."""
        is_cross = shutil.which("aarch64-linux-gnu-gcc") and shutil.which("qemu-aarch64")
        self.call(KGENC, "build", "a.kdl", "--exe", *(() if is_cross else ("--isa", "scalar")),
                  CC="aarch64-linux-gnu-gcc" if is_cross else "cc")
        program = ("qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", "./a") if is_cross else ("./a",)
        row, = self.rows(*program, "x=5", "--probe", "energy", KGEN_SYSFS="none")
        self.assertEqual((row["results"], row["probes"]), ({"return": 10}, {"energy": None}))


class Comparing(Case):
    def verdicts(self, old, new, *options, status):
        for name, rows in [("old", old), ("new", new)]:
            Path(name).write_text(json.dumps([
                {"kernel": kernel, "case": "", "target": "c", "samples": samples,
                 "seconds": {"median": median, "stddev": stddev}} for kernel, median, stddev, samples in rows]))
        return [row["verdict"] for row in self.rows(KGENC, "compare", "old", "new", *options, status=status)]

    def test_only_changes_beyond_the_noise_count(self):
        old = [("a", 1.0, 0.01, 50)]
        self.assertEqual(self.verdicts(old, [("a", 1.03, 0.001, 50)], status=0), ["same"])
        self.assertEqual(self.verdicts(old, [("a", 1.03, 0.001, 50)], "--threshold", "1", status=1), ["slower"])
        self.assertEqual(self.verdicts(old, [("a", 1.2, 0.5, 50)], status=0), ["same"])
        self.assertEqual(self.verdicts(old, [("a", 1.2, 0.01, 50)], status=1), ["slower"])
        self.assertEqual(self.verdicts(old, [("a", 0.5, 0.01, 50), ("b", 1, 0, 5)], status=0), ["faster", "new"])
        self.assertEqual(self.verdicts(old, [("a", 0.5, 0, 1)], status=0), ["unsure"])
        self.assertEqual(self.verdicts(old, [("b", 1.0, 0.01, 50)], status=1), ["missing", "new"])

    def test_it_reads_what_run_writes_and_nothing_else(self):
        Path("a.kdl").write_text(SOURCE % ("twice", "twice"))
        Path("old").write_text(self.call(KGENC, "run", "a.kdl", *QUICK, "--set", "x=1,2", "--json").stdout)
        self.assertRegex(self.call(KGENC, "compare", "old", "old").stdout,
                         r"same .* twice c x=1\nsame .* twice c x=2\n")
        for text, message in [("[]", "no results"), ("[{}]", "item 1"), ("[\n{", "new:2"),
                              ('[{"version": 9}]', "version 9")]:
            Path("new").write_text(text)
            self.refuses(message, KGENC, "compare", "old", "new")


unittest.main()
