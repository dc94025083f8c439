/* What the C compiler makes of a kernel's hot loop. */
#pragma once

#include "emit/generate.h"

#include <stdio.h>

/* Compiles the generated C and prints the innermost loop with the most vector instructions. Then runs `analyser` on a
 * file that holds the loop; if that is NULL, llvm-mca where it is installed. False after reporting an error. */
bool assembly_print_hot_loops(const Generation *generation, const char *analyser, FILE *stream);
