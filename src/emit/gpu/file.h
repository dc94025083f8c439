/* The files of a GPU target while they are being filled in. */
#pragma once

#include "emit/generate.h"
#include "emit/printer.h"
#include "gpu/gpu.h"

typedef struct {
    Generation *generation;
    Context *context;
    Names *names; /* of the host's code and the device's together */
    Helpers device_helpers, host_helpers;
    Printer *device, *host;
    Fields *fields;
    Map function_names; /* by GpuFunction */
    int most_buffers;   /* of any launcher */
    int most_registers; /* that a thread may have if every function's blocks are to be resident as asked, or 0 */
    bool has_fetches, has_doubles, has_long_atomics;
} GpuFile;

/* Adds to the lists `tables` and `functions`. */
void gpu_print_device(GpuFile *file, const Entry *entry, const GpuProgram *program);
/* Fills in the launcher, whose symbol is `name`. */
void gpu_print_launcher(GpuFile *file, const Entry *entry, const GpuProgram *program, const char *name, Fields *fields);
/* One or more lines that fit the printer's width when `indent` columns come before the first. */
const char *gpu_wrapped(const Printer *printer, int indent, const char *text);
