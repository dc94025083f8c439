/* Where spelled text needs parentheses, from the section `operators` of a table. An infix operator is known by the
 * spaces on both its sides, so forms must be written with them. */
#pragma once

#include "emit/table.h"

typedef struct Operators Operators;

const Operators *operators_read(Arena *arena, const Table *table);
/* That of the loosest operator outside any brackets. */
int precedence_of(const Operators *operators, const char *text);
/* Whether an operand of that precedence needs parentheses between the texts `before` and `after`. */
bool precedence_needs_brackets(const Operators *operators, int precedence, const char *before, const char *after);
