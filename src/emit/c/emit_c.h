#pragma once

#include "emit/generate.h"

/* The target "c": a source with a variant of each kernel for each ISA, and a header. */
Emitter emit_c;
