"""The meaning of the language: each kernel in values/ returns what the comment after it says."""
import sys

from cases import HERE, wrong_results

paths = sorted(HERE.glob("values/*.kdl"))
assert paths
sys.exit("\n".join(line for path in paths for line in wrong_results(path)) or 0)
