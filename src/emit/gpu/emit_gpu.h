/* The GPU targets. They share one lowering and one printer, and differ in their tables and templates. */
#pragma once

#include "emit/generate.h"

Emitter emit_cuda, emit_hip, emit_opencl;
