/* The last pass before printing. */
#pragma once

#include "passes/passes.h"

/* Splits every vector into registers of machine->vector_bytes. If that is 0, no vector is left at all: each lane is
 * a scalar variable, a masked load is an OP_CHOOSE and a masked store an `if`, and arrays keep their dimensions. */
PassFunction pass_split_vectors;

/* Whether it converts an i64 ramp to floats. Such a ramp is left wider than a register, as it is never built. */
bool split_is_float_ramp(const Expr *expr);
