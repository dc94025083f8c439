/* From a .kdl file to a kernel module, through the build cache. Load the result with kgen_module_load, in a child
 * process (see isolate.h), and use it through kgen.h. */
#pragma once

#include "drive/driver.h"
#include "emit/generate.h"

/* One compiled form of every kernel. Its name in the descriptor is `name`, or else "TARGET:ISA" or "TARGET". */
typedef struct {
    const char *target; /* "c", "fortran", "opencl" or "cuda" */
    const char *isa;    /* as for --isa; NULL for all of them behind a dispatcher */
    const char *name;
    const char *flags;            /* more for its compiler, which for OpenCL is the device's; or NULL */
    LIST(Definition) definitions; /* after the context's own; they must not change a kernel's signature */
} ModuleVariant;

/* -D, -I, --strict-fp and the like come from the driver's context. */
typedef struct {
    const char *path;
    StringList kernels; /* empty for all */
    LIST(ModuleVariant) variants;
    const GenerateOptions *options; /* for --vary, --prefix, --math and the like; or NULL */
    StringList link_inputs;         /* the user's objects, libraries and linker options */
    bool is_debug;                  /* -O0 -g, with line directives */
    bool is_program;                /* a program with the runtime in it, in place of a library */
    bool is_for_export;             /* it may run on another machine, so nothing is taken from this one's devices */
    RankGrid ranks; /* on which its kernels run; only for the target "c", in a library that is not for export */
} ModuleRequest;

typedef struct {
    ModuleRequest request;
    const char *path, *failure;
} ModuleBuild;

/* Compiles the variants in parallel. Gives a file that lasts until the process ends, or NULL after reporting errors. */
const char *module_build(Driver *driver, const ModuleRequest *request);
/* Builds several at once, for one target. Each gets a path, or else a failure; only the generator's errors and a
 * missing compiler are reported. A compiler that takes more than `limit_seconds` of CPU time fails. */
void module_build_all(Driver *driver, ModuleBuild *builds, int count, int limit_seconds);
/* Makes this driver build in a new folder inside its present one, so that another may build beside it. False after
 * reporting an error. */
bool module_use_subfolder(Driver *driver, const char *name);
/* What tells one installation of a target's compiler from another. */
const char *module_compiler_key(Driver *driver, const char *target);
/* Adds a variant for each target, or for the C target one for each of `isas`, of which "native" is resolved. */
bool module_add_variants(Context *context, ModuleRequest *request, StringList targets, StringList isas);
/* The stem of a path. */
const char *module_name(Arena *arena, const char *path);
