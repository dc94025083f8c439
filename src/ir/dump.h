/* The IR as text that reads like KDL, for --dump-after, messages and tests. */
#pragma once

#include "ir/kernel.h"

const char *dump_expr(Context *context, const Expr *expr);
const char *dump_block(Context *context, Block block);
const char *dump_kernel(Context *context, const Kernel *kernel);
/* As a block that can be pasted into a source file. */
const char *dump_schedule(Context *context, const Kernel *kernel, const Schedule *schedule);
