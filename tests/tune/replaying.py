"""The strategies, against made-up cache files in Kernel Tuner's format. No clock is involved."""
import gzip
import itertools
import json
import math
import statistics
import unittest
from pathlib import Path

from tuning import KGENC, Case

VALUES = {"width": [16, 32, 48, 64, 96, 128, 192, 256], "tile": [1, 2, 3, 4, 5, 6, 7, 8], "unroll": [0, 1, 2, 4, 8],
          "scale": [0.5, 1.0, 1e-05], "mode": ["a", "a,b"], "pad": [False, True]}
OPTIMUM = {"width": 128, "tile": 3, "unroll": 2, "scale": 1.0, "mode": "a,b", "pad": True}


def time_of(width, tile, unroll, scale, mode, pad):
    if width * tile > 1500:
        return "RuntimeFailedConfig"
    return (1 + 0.3 * abs(math.log2(width * tile / 384)) + 0.05 * abs(tile - 3) + 0.04 * abs(unroll - 2)) * \
        (1 + 0.2 * (scale != 1) + 0.1 * (mode == "a") + 0.15 * (not pad))


def cache_text():
    """As Kernel Tuner leaves it when interrupted: without the closing braces."""
    points = [point for point in itertools.product(*VALUES.values()) if point[2] <= point[1]]
    heading = json.dumps({"device_name": "<&>", "kernel_name": "k", "tune_params_keys": list(VALUES),
                          "tune_params": VALUES, "cache": {}}, indent=0)[:-3]
    entries = (f'\n"{",".join(map(str, point))}": {json.dumps({"time": time_of(*point)})},' for point in points)
    return heading + "".join(entries), len(points)


class Replaying(Case):
    def setUp(self):
        super().setUp()
        self.text, self.count = cache_text()
        Path("cache.json").write_text(self.text[:-1] + "}\n}")

    def replay(self, *options, path="cache.json"):
        return self.rows(KGENC, "tune", "--replay", path, *options)

    def test_a_budget_larger_than_the_space_tries_each_point_once(self):
        for strategy in ("exhaustive", "random"):
            found = self.replay("--strategy", strategy, "--budget", 10 ** 6)
            self.assertEqual((found["best"], found["objective"], found["evaluations"]), (OPTIMUM, 1, self.count))
            self.assertGreater(found["outcomes"]["crash"], 0)

    def test_learning_beats_chance(self):
        means = {strategy: statistics.mean(self.replay("--strategy", strategy, "--budget", 60, "--seed", seed)
                                           ["objective"] for seed in range(6))
                 for strategy in ("model", "genetic", "random")}
        self.assertLess(means["model"], means["genetic"], means)
        self.assertLess(means["genetic"], means["random"], means)

    def test_the_seed_decides_the_search(self):
        for strategy in ("model", "genetic", "random"):
            for name, seed in (("first", 1), ("again", 1), ("other", 2)):
                self.replay("--strategy", strategy, "--budget", 30, "--seed", seed, "--t4", name)
            self.assertEqual(Path("first").read_text(), Path("again").read_text())
            self.assertNotEqual(Path("first").read_text(), Path("other").read_text())

    def test_interrupted_and_packed_files_are_read(self):
        for data, count in [(self.text.encode(), self.count), (self.text[:-9].encode(), self.count - 1),
                            (gzip.compress(self.text.encode()), self.count),
                            (("\ufeff" + self.text.replace("\n", "\r\n")).encode(), self.count)]:
            Path("other").write_bytes(data)
            self.assertEqual(self.replay("--strategy", "exhaustive", path="other")["evaluations"], count)

    def test_other_files_are_refused(self):
        for text, complaint in [("[1]", "not a cache file"), ("nothing", "other:1:"),
                                (self.text.replace('"16,1,', '"17,1,'), "is no combination"),
                                (self.text.replace('"time"', '"watts"'), "no configuration with a 'time'")]:
            Path("other").write_text(text)
            self.refuses(complaint, KGENC, "tune", "--replay", "other")


if __name__ == "__main__":
    unittest.main()
