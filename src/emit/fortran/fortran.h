/* The Fortran back end: one module of bind(C) procedures, made from the same lowered loops as the C. */
#pragma once

#include "emit/generate.h"

Emitter emit_fortran;
