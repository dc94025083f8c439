/* The text for what ir/foreign.h describes. The section `extern` of a table says how the target calls a function:
 *
 *   template:      the declarations and the wrapper through which it is called; see c/extern.c for its keys
 *   needs_source:  true if there is nothing to link with, so that the header must hold the definition
 *   built_in:      with needs_source, the functions that need none */
#pragma once

#include "emit/generate.h"
#include "emit/printer.h"

/* An OP_CALL. A wrapper at file scope makes the call, so that no variable can hide the function. */
Spelled foreign_call(Printer *printer, const Expr *call);

/* Names the structs that the entries' parameters hold, at file scope, and gives their definitions in C. */
const char *foreign_define_structs(Printer *printer, const Generation *generation);
/* The type of an array's elements in an exported function. */
const char *foreign_public_element(Printer *printer, const Var *array);
/* As print_parameter, but a struct keeps its type. From then on the parameter prints as a pointer to its fields. */
const char *foreign_public_parameter(Printer *printer, const Var *parameter);
