"""The whole time loop in Devito, with two sizes of block. Its two time levels are one array, so the grid is copied."""

from typing import Any

import devito
import numpy
from stencils import RANK, WEIGHTS, compile_c, update

devito.configuration["log-level"] = "ERROR"
real = numpy.float32 if RANK == 2 else numpy.float64
grid = devito.Grid((64,) * RANK, dtype=real)
u = devito.TimeFunction(name="u", grid=grid, space_order=(2, 0, 0))


def at(*offsets: int) -> Any:
    return u.subs({axis: axis + offset * axis.spacing for axis, offset in zip(grid.dimensions, offsets)})


weights = [devito.Constant(name=f"w{k}", dtype=real) for k in range(WEIGHTS)]
operator = devito.Operator(devito.Eq(u.forward, update(at, weights)), name="make_steps")
values = {"u": "&levels", "time_m": "0", "time_M": "steps - 1", "timers": "&(struct profiler){0}"}
values |= {f"w{k}": f"weights[{k}]" for k in range(WEIGHTS)}
for number, name in enumerate("xyz"[:RANK]):
    values |= {f"{name}_m": "1", f"{name}_M": f"shape[{RANK - 1 - number}] - 2", f"{name}0_blk0_size": "BLOCK"}
text = f"""{operator.ccode}
#include "stencils.h"
static void advance(const int64_t *shape, int64_t steps, const Real *weights, Real *grid, Real *spare, size_t bytes) {{
    struct dataobj levels = {{spare, (int[]){{2, {", ".join(f"shape[{axis}]" for axis in reversed(range(RANK)))}}}}};
    unsigned modes = _mm_getcsr(); /* it turns subnormals off */
    memcpy(spare, grid, bytes);
    memcpy((char *)spare + bytes, grid, bytes);
    make_steps({", ".join(values[parameter.name] for parameter in operator.parameters)});
    memcpy(grid, (char *)spare + steps % 2 * bytes, bytes);
    _mm_setcsr(modes);
}}
"""
for block in (8, 32) if RANK == 3 else (8,):
    print(compile_c(f"devito{block}", text, f"-DBLOCK={block}"))
