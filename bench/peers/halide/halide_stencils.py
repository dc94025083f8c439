"""Steps in Halide: one at a time, or with a third argument, several fused into one pipeline that slides over tiles."""

import sys
from pathlib import Path
from typing import Any

import halide as hl
from stencils import IS_WIDE, RANK, compile_c, path_for, update

# The steps in a pipeline, and the width of a tile along the second slowest axis.
SINGLE = {2: [(1, 0)], 3: [(1, 0), (1, 32)]}
FUSED = {2: [(6, 2048), (12, 1024), (12, 2048)], 3: [(3, 32), (4, 64), (6, 64)]}
REAL = hl.Float(32 if RANK == 2 else 64)
LANES = (512 if IS_WIDE else 256) // REAL.bits()
AXES = [hl.Var() for _ in range(RANK)]
CALL = """#include "stencils.h"
#include <HalideRuntime.h>
int halide_steps(halide_buffer_t *, Real, Real, Real, Real, Real, halide_buffer_t *);
static void sweep(const int64_t *shape, const Real *weights, Real *from, Real *to) {
    halide_dimension_t whole[RANK], inside[RANK];
    Real w[5] = {0};
    memcpy(w, weights, (RANK == 2 ? 5 : 2) * sizeof *w);
    for (int axis = 0, stride = 1; axis < RANK; to += stride, stride *= shape[axis++]) {
        whole[axis] = (halide_dimension_t){0, shape[axis], stride};
        inside[axis] = (halide_dimension_t){1, shape[axis] - 2, stride};
    }
    struct halide_type_t real = {halide_type_float, 8 * sizeof(Real), 1};
    halide_steps(&(halide_buffer_t){.host = (uint8_t *)from, .type = real, .dimensions = RANK, .dim = whole},
                 w[0], w[1], w[2], w[3], w[4],
                 &(halide_buffer_t){.host = (uint8_t *)to, .type = real, .dimensions = RANK, .dim = inside});
}
"""


def next_values(before: Any, weights: Any) -> Any:
    def at(*offsets: int) -> Any:
        return before[tuple(axis + offset for axis, offset in zip(AXES, reversed(offsets)))]

    return update(at, weights)


def compile_pipeline(steps: int, tile: int, path: Path) -> None:
    source, tiles, point = hl.ImageParam(REAL, RANK), hl.Var(), tuple(AXES)
    weights = [hl.Param(REAL) for _ in range(5)]
    inside = [(axis >= 1) & (axis < source.dim(number).extent() - 1) for number, axis in enumerate(AXES)]
    stages = [hl.BoundaryConditions.repeat_edge(source) if steps > 1 else source]
    for _ in range(steps - 1):
        before, stage = stages[-1], hl.Func()
        # Halide takes a test out of the vector loop only if it is about that loop alone.
        value = hl.select(inside[0], hl.likely(next_values(before, weights)), before[point])
        stage[point] = hl.select(inside[1] & inside[-1], value, before[point])
        stages.append(stage)
    result = hl.Func()
    result[point] = next_values(stages[-1], weights)
    if tile:
        result.split(AXES[-2], tiles, AXES[-2], tile).reorder(*AXES, tiles)
    result.vectorize(AXES[0], LANES)
    for stage in stages if steps > 1 else []:
        inner = stage.args()
        stage.store_at(result, tiles).compute_at(result, AXES[-1]).fold_storage(inner[-1], 4)
        stage.align_storage(inner[0], LANES).vectorize(inner[0], LANES, hl.TailStrategy.RoundUp)

    features = "-avx512-avx512_skylake" if IS_WIDE else ""
    target = hl.Target(f"x86-64-linux-sse41-avx-avx2-fma-f16c-no_asserts-no_bounds_query{features}")
    result.compile_to_object(str(path), [source, *weights], "halide_steps", target)


for steps, tile in (FUSED if len(sys.argv) > 3 else SINGLE)[RANK]:
    pipeline = path_for(f"halide{steps}x{tile}").with_suffix(".o")
    if not pipeline.exists() or pipeline.stat().st_mtime < Path(__file__).stat().st_mtime:
        compile_pipeline(steps, tile, pipeline)
    call = compile_c(f"halide{steps}", CALL, f"-DSTEPS={steps}", f"-I{hl.install_dir()}/include")
    print(call, pipeline, "-ldl", "-pthread")
