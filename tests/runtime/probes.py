"""The probes, against sysfs trees laid out as in the kernel's sysfs-class-powercap and hwmon/sysfs-interface."""
import os
import threading
import time
import unittest
from pathlib import Path

from harness import KGEN_RUN, Case


def write_folder(folder, **files):
    Path(folder).mkdir(parents=True, exist_ok=True)
    for name, value in files.items():
        draft = Path(folder, "draft")
        draft.write_text(f"{value}\n")
        draft.rename(Path(folder, name))


class Probes(Case):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.runner = (KGEN_RUN, cls.build_module(), "triangle", "--peaks", "no")

    def probe(self, names, *options, **variables):
        return self.rows(*self.runner, "--probe", names, *options, KGEN_SYSFS="sys", **variables)[0]

    def test_what_is_missing_is_null_and_says_why(self):
        row = self.probe("time,energy,temperature,papi:NO_SUCH_EVENT")
        self.assertEqual(row["probes"], {"energy": None, "temperature": None, "papi:NO_SUCH_EVENT": None})
        self.assertIn("no powercap zone", row["unavailable"]["energy"])
        self.assertIn("no hwmon", row["unavailable"]["temperature"])
        self.assertIn("PAPI", row["unavailable"]["papi:NO_SUCH_EVENT"])

    def test_energy_of_every_zone_across_a_wrap(self):
        zones = {"intel-rapl:0": ("package-0", 40), "intel-rapl:0:0": ("core", 10),
                 "intel-rapl-mmio:0": ("package-0", 40), "intel-rapl:1": ("package-1", 0)}
        start, is_done = time.monotonic(), threading.Event()

        def write_counters():
            seconds = time.monotonic() - start
            for zone, (name, watts) in zones.items():
                joules = max(watts, 1) * 0.4  # so each wraps at least once in a window
                write_folder(f"sys/class/powercap/{zone}", name=name, max_energy_range_uj=int(1e6 * joules),
                             energy_uj=int(1e6 * (watts * seconds % joules)))

        def keep_writing():
            while not is_done.wait(0.005):
                write_counters()

        write_counters()
        write_folder("sys/class/powercap/intel-rapl", enabled=1)
        write_folder("sys/class/powercap/intel-rapl:2", name="psys")
        writer = threading.Thread(target=keep_writing)
        writer.start()
        try:
            row = self.probe("energy")
        finally:
            is_done.set()
            writer.join()
        probes = row["probes"]
        for name, watts in [("package-0", 40), ("package-0/core", 10), ("package-0@intel-rapl-mmio:0", 40)]:
            self.assertAlmostEqual(probes[f"energy:{name}:watts"] / watts, 1, delta=0.3)
            self.assertAlmostEqual(probes[f"energy:{name}:joules"] / probes[f"energy:{name}:watts"],
                                   row["seconds"]["mean"])
        self.assertEqual((probes["energy:package-1"], probes["energy:psys"]), (None, None))
        self.assertIn("does not advance", row["unavailable"]["energy:package-1"])
        self.assertIn("cannot read", row["unavailable"]["energy:psys"])

    def test_temperature_is_each_chips_hottest(self):
        write_folder("sys/class/hwmon/hwmon0", name="coretemp", temp1_input=41000, temp2_input=55500, temp2_max=99000)
        write_folder("sys/class/hwmon/hwmon1", name="coretemp", temp1_input=-5000)
        write_folder("sys/class/hwmon/hwmon2", name="fans", fan1_input=900)
        write_folder("sys/class/hwmon/hwmon3", name="broken", temp1_input="")
        self.assertEqual(self.probe("temperature")["probes"],
                         {"temperature:coretemp": 55.5, "temperature:coretemp@hwmon1": -5, "temperature:broken": None})

    def test_preheating_watches_the_cpu_and_gives_up(self):
        def warning(celsius):
            return self.call(*self.runner, "--preheat", celsius, "--preheat-limit", "0.1", KGEN_SYSFS="sys").stderr

        write_folder("sys/class/hwmon/hwmon0", name="nvme", temp1_input=90000)
        self.assertIn("no readable sensor", warning(60))
        write_folder("sys/class/hwmon/hwmon1", name="k10temp", temp1_input=50000)
        self.assertIn("the CPU is at 50.0 C, not 60 C", warning(60))
        self.assertEqual(warning(45), "")

    def test_papi_counts_for_each_call(self):
        clock = "papi:perf::TASK-CLOCK"
        small, large = self.rows(*self.runner, "n=100,1000", KGEN_SYSFS="sys",
                                 PAPI="perf::TASK-CLOCK,perf::PAGE-FAULTS")
        if small["probes"][clock] is None:
            self.skipTest(small["unavailable"][clock])
        self.assertGreater(large["probes"][clock], 10 * small["probes"][clock])
        self.assertLess(large["probes"]["papi:perf::PAGE-FAULTS"], 10)

    def test_affinity_is_not_widened(self):
        allowed = sorted(os.sched_getaffinity(0))
        if len(allowed) < 2:
            self.skipTest("there is one CPU")
        self.refuses("not allowed", "taskset", "-c", allowed[0], *self.runner, "--pin", allowed[1])


unittest.main()
