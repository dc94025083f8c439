/* A lowered kernel as static C functions: one for itself, and one for each of its teams of threads. */
#pragma once

#include "emit/printer.h"

/* `checks` are tested first. `kernel_name` is what KGEN_FAIL is told. The printer must be at file scope. */
const char *function_text(Printer *file, const Kernel *kernel, const char *name, const char *kernel_name,
                          const EntryCheck *checks, int check_count);
/* The call that reports a failure, without a semicolon. */
const char *function_failure(Printer *printer, const char *kernel_name, const char *reason);
/* "void f(int64_t n, float *x)", naming the parameters in the current scope. */
/* An exported function takes pointers to structs; the others take pointers to their fields. */
typedef enum { HEAD_EXPORTED, HEAD_PLAIN, HEAD_RESTRICT } HeadStyle;

const char *function_head(Printer *printer, const Kernel *kernel, const char *name, HeadStyle style);
