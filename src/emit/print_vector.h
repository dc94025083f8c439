/* The part of the printer that spells what pass_split_vectors leaves: vectors no wider than a register. */
#pragma once

#include "emit/printer.h"
#include "emit/selector.h"

/* False if the expression has nothing to do with vectors. */
bool print_vector_expr(Printer *printer, Expr *expr, Spelled *spelled);
/* An assignment of a vector to memory, without its semicolon. */
const char *print_vector_store(Printer *printer, const Stmt *store);
/* The entry for a product of 64-bit lanes that hold only 32 bits each, or NULL. */
const char *print_product_entry(const Expr *expr);
