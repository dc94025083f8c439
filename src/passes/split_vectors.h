/* The last pass before printing. */
#pragma once

#include "passes/passes.h"

/* Splits every vector into registers of machine->vector_bytes. If that is 0, no vector is left at all: each lane is
 * a scalar variable, a masked load is an OP_CHOOSE and a masked store an `if`, and arrays keep their dimensions. */
PassFunction pass_split_vectors;
