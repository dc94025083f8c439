"""x.tuned.yaml: writing it, and building with it."""
import re
import shutil
import unittest
from pathlib import Path

from tuning import KGENC, TUNE, Case

GENERATE = (KGENC, "x.kdl", "--isa", "scalar", "-o", "-")
TUNED = ("--tuned", "x.tuned.yaml")


class Applying(Case):
    text = None

    def setUp(self):
        super().setUp()
        self.use("wasteful.kdl")
        if Applying.text is None:
            self.tune()
            Applying.text = Path("x.tuned.yaml").read_text()
        self.write(self.text)

    def write(self, text):
        Path("x.tuned.yaml").write_bytes(text.encode())

    def code(self, *options):
        done = self.call(*GENERATE, *options, CC="absent")
        self.assertEqual(done.stderr, "")
        return done.stdout

    def test_it_gives_the_winners_code_and_a_definition_overrides_it(self):
        self.assertIn("values: {WASTE: 1}", self.text)
        self.assertEqual(self.code(*TUNED), self.code("-DWASTE=1"))
        self.assertNotEqual(self.code(*TUNED), self.code())
        self.assertEqual(self.code(*TUNED, "-DWASTE=16"), self.code("-DWASTE=16"))

    def test_both_files_may_be_checked_out_with_other_line_endings(self):
        self.write("\ufeff" + self.text.replace("\n", "\r\n"))
        Path("x.kdl").write_bytes(Path("x.kdl").read_bytes().replace(b"\n", b"\r\n"))
        self.assertEqual(self.code(*TUNED), self.code("-DWASTE=1"))

    def test_check_and_the_depfile_know_of_it(self):
        self.call(KGENC, "check", "x.kdl", "--isa", "scalar", *TUNED)
        self.call(KGENC, "x.kdl", "--isa", "scalar", "-MD", "-MF", "x.d", *TUNED)
        self.assertIn("x.tuned.yaml", Path("x.d").read_text())

    def expect_unapplied(self, reason, *options):
        done = self.call(*GENERATE, *TUNED, *options)
        self.assertIn(reason, done.stderr)
        self.assertEqual(done.stdout, self.code(*options))

    def test_a_stale_entry_is_reported_and_not_applied(self):
        self.expect_unapplied("found with the options", "--strict-fp")
        self.write(re.sub("generator: .*", "generator: kgenc 0.0.1", self.text))
        self.expect_unapplied("it is from kgenc 0.0.1")
        self.write(self.text.replace("isa: scalar", "isa: neon"))
        self.expect_unapplied("has nothing for copy")
        self.write(self.text)
        Path("x.kdl").write_text(Path("x.kdl").read_text().replace("y[i] = value", "y[i] = -value"))
        self.expect_unapplied("the source has changed")

    def test_several_devices_need_a_choice(self):
        entry = self.text[self.text.index("- kernel"):]
        self.write(self.text + re.sub("device: .*", "device: Elsewhere 9", entry).replace("WASTE: 1", "WASTE: 32"))
        self.refuses("--tuned-device", *GENERATE, *TUNED)
        self.assertEqual(self.code(*TUNED, "--tuned-device", "elsewhere"), self.code("-DWASTE=32"))

    def test_a_damaged_file_is_refused_and_never_overwritten(self):
        for old, new, complaint in [("version: 1", "version: 2", "reads version 1"), ("WASTE: 1", "WEST: 1", "WEST"),
                                    ("WASTE: 1", "WASTE: 80", "the values are from here"),
                                    ("gain:", "grain:", "'grain' has no place"), ("}", "", "x.tuned.yaml:")]:
            self.write(self.text.replace(old, new))
            self.refuses(complaint, *GENERATE, *TUNED)
        self.write("shopping: [eggs]\n")
        self.refuses("has no place", *TUNE)
        self.assertEqual(Path("x.tuned.yaml").read_text(), "shopping: [eggs]\n")

    @unittest.skipUnless(shutil.which("gfortran"), "gfortran is not installed")
    def test_another_target_adds_to_the_file(self):
        self.assertEqual(self.tune("-t", "fortran")["best"], {"WASTE": 1})
        self.assertTrue(Path("x.tuned.yaml").read_text().startswith(self.text))
        fortran = (KGENC, "x.kdl", "-t", "fortran", "-o", "-")
        self.assertEqual(self.call(*fortran, *TUNED).stdout, self.call(*fortran, "-DWASTE=1").stdout)


if __name__ == "__main__":
    unittest.main()
