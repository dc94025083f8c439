/* Turns what a Fortran expression cannot say into statements. It may leave a variable that is declared with no value.
 */
#pragma once

#include "ir/stmt.h"

Block fortran_sequence_block(Context *context, Block block);
/* Gives what is left of `expr` once the statements that it adds to `before` have run. */
Expr *fortran_sequence_expr(Context *context, Expr *expr, Block *before);
/* Makes a while loop run `ahead` before each test of its condition. */
void fortran_test_inside(Context *context, Stmt *loop, Block ahead);
/* Moves into variables the subscripts that a compiler would wrongly warn of. For scalar IR, once it is sequenced. */
Block fortran_hide_subscripts(Context *context, Block block);
