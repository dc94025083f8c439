"""Random KDL kernels that are valid by construction, and whose results the language fixes to the last bit.

Every value carries the range that it may take, so nothing overflows or indexes out of bounds. Outside --strict-fp,
floats are multiplied and reduced only where the result is exact, so neither fusing nor reordering can show.

To cover a new feature, add one function marked @expression, @statement or @shape (see features.py).
"""

from . import expressions, functions, lanes, loops, reductions, shapes, statements, storage, vectors  # noqa: F401
from .kernel import Kernel, render_file  # noqa: F401
from .shapes import random_kernel  # noqa: F401
