/* Fitting free-form Fortran into lines. */
#pragma once

#include "base/context.h"

enum { FORTRAN_LONGEST_LINE = 132 };

/* Continues each statement, directive or comment that is longer than `width`. Reports a statement that would need
 * more continuation lines than the standard allows. */
const char *fortran_fit_lines(Context *context, const char *source, int width);
