"""One step in pystencils, from one grid into another."""

import pystencils as ps
import sympy
from stencils import RANK, WEIGHTS, compile_c, update

real = "float32" if RANK == 2 else "float64"
old, new = ps.fields(f"old, new: {real}[{RANK}D]", layout="c")
step = ps.Assignment(new.center, update(lambda *offsets: old[offsets], sympy.symbols(f"w0:{WEIGHTS}")))
kernel = ps.create_kernel([step], ps.CreateKernelConfig(default_dtype=real, function_name="step"))

values = {"_data_old": "from", "_data_new": "to"} | {f"w{k}": f"weights[{k}]" for k in range(WEIGHTS)}
for field in ("old", "new"):
    for axis in range(RANK):
        values[f"_size_{field}_{axis}"] = f"shape[{RANK - 1 - axis}]"
        values[f"_stride_{field}_{axis}"] = ("1", "shape[0]", "shape[0] * shape[1]")[RANK - 1 - axis]
print(compile_c("pystencils", f"""#include "stencils.h"
static inline {kernel.get_c_code()}
static void sweep(const int64_t *shape, const Real *weights, Real *from, Real *to) {{
    step({", ".join(values[parameter.name] for parameter in kernel.parameters)});
}}
""", "-DSTEPS=1", "-DRESTRICT=restrict"))
