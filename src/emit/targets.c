/* The back ends. */
#include "emit/c/emit_c.h"
#include "emit/fortran/fortran.h"
#include "emit/generate.h"
#include "emit/gpu/emit_gpu.h"

#include <string.h>

static const Target targets[] = {
    {"c", NULL, ".c", "isa/scalar.yaml", emit_c},
    {"fortran", NULL, ".f90", "fortran/fortran.yaml", emit_fortran},

    {"cuda", NULL, ".cu", "cuda/device.yaml", emit_cuda},
    {"hip", NULL, ".hip", "hip/device.yaml", emit_hip},
    {"opencl", "cl", ".cl", "opencl/device.yaml", emit_opencl},
    {0},
};

const Target *target_list(void) {
    return targets;
}

const Target *target_named(const char *name) {
    for (const Target *target = targets; target->name; target++)
        if (!strcmp(target->name, name) || (target->alias && !strcmp(target->alias, name))) return target;
    return NULL;
}

const Target *target_for_path(const char *path) {
    const char *extension = strrchr(path, '.');
    for (const Target *target = targets; extension && target->name; target++)
        if (!strcmp(target->extension, extension)) return target;
    return NULL;
}
