/* The C source of a module's descriptor: its kernels' signatures, their bench blocks as code, and a way to call each
 * variant. templates/module/descriptor.c is its skeleton. */
#pragma once

#include "drive/toolchain.h"
#include "emit/generate.h"

typedef struct {
    const char *name;
    const char *isa; /* or NULL */
    const char *flags;
    const char *suffix; /* that the module added to its entry points */
    const Toolchain *toolchain;
    Generation *generation;
} DescribedVariant;

typedef LIST(DescribedVariant) DescribedVariantList;

/* The member of KgenValue that holds a scalar. */
const char *descriptor_member(Scalar scalar);
/* The first variant gives the signatures and the bench blocks. NULL after an error. */
const char *descriptor_source(Context *context, const char *module_name, DescribedVariantList variants, bool has_main);
