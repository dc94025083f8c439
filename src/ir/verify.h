#pragma once

#include "ir/kernel.h"

/* Aborts, blaming the pass `after`, unless types agree and each variable is declared once and used in its scope. */
void verify_kernel(Context *context, const Kernel *kernel, const char *after);
