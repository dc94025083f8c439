"""What the peers that run jacobi and heat3d share. Each is called with KERNEL FOLDER, as race.py describes."""

import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

RANK = {"jacobi": 2, "heat3d": 3}.get(sys.argv[1], 0)
WEIGHTS = 5 if RANK == 2 else 2
IS_WIDE = os.environ["ISA"] == "avx512"


def update(at: Callable[..., Any], w: Sequence[Any]) -> Any:
    """A point's next value. `at` takes offsets, with the contiguous axis last."""
    if RANK == 2:
        return w[0] * at(0, -1) + w[1] * at(0, 0) + w[2] * at(0, 1) + w[3] * at(-1, 0) + w[4] * at(1, 0)
    around = at(0, 0, -1) + at(0, 0, 1) + at(0, -1, 0) + at(0, 1, 0) + at(-1, 0, 0) + at(1, 0, 0)
    return w[0] * at(0, 0, 0) + w[1] * around


def path_for(name: str) -> Path:
    return Path(sys.argv[2]) / f"{sys.argv[1]}_{name}_{os.environ['ISA']}"


def compile_c(name: str, text: str, *flags: str) -> Path:
    """Builds it as plain C is built. The text may include stencils.h."""
    source, output = path_for(name).with_suffix(".c"), path_for(name).with_suffix(".o")
    source.write_text(text)
    machine = ["-march=icelake-server", "-mprefer-vector-width=512"] if IS_WIDE else ["-march=native", "-mno-avx512f"]
    subprocess.run(["gcc", "-O3", *machine, "-ffast-math", "-fopenmp-simd", "-fPIC", f"-DRANK={RANK}",
                    f"-I{Path(__file__).parent}", *flags, "-c", source, "-o", output], check=True)
    return output
