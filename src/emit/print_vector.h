/* The part of the printer that spells what pass_split_vectors leaves: vectors no wider than a register. */
#pragma once

#include "emit/printer.h"

/* A vector of under 16 bytes lies in the low lanes of a 16-byte one, whose other lanes hold anything. */
Type print_register_type(Type type);
/* False if the expression has nothing to do with vectors. */
bool print_vector_expr(Printer *printer, Expr *expr, Spelled *spelled);
/* An assignment of a vector to memory, without its semicolon. */
const char *print_vector_store(Printer *printer, const Stmt *store);
