/* Loading modules, and finding things in their descriptors. */
#include "support.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

const KgenModule *kgen_module_load(const char *path, KgenError *error) {
    /* Without a slash, dlopen would search the system's folders. */
    char *exact = kgen_format("%s%s", strchr(path, '/') ? "" : "./", path);
    void *library = dlopen(exact, RTLD_NOW | RTLD_LOCAL);
    free(exact);
    const KgenModule *module = library ? dlsym(library, "kgen_module") : NULL;
    if (!library)
        kgen_fail(error, "cannot load a module: %s", dlerror());
    else if (!module)
        kgen_fail(error, "%s is not a kernel module: it does not export kgen_module", path);
    else if (module->abi_version != KGEN_ABI_VERSION)
        kgen_fail(error, "%s has ABI version %d, and this runtime reads version %d; build it again with kgenc build",
                  path, module->abi_version, KGEN_ABI_VERSION);
    else
        return module;
    return NULL;
}

const KgenKernel *kgen_module_kernel(const KgenModule *module, const char *name) {
    for (int i = 0; i < module->kernel_count; i++)
        if (strcmp(module->kernels[i].name, name) == 0) return &module->kernels[i];
    return NULL;
}

const KgenCase *kgen_kernel_case(const KgenKernel *kernel, const char *label) {
    for (int i = 0; i < kernel->case_count; i++)
        if (strcmp(kernel->cases[i].label, label) == 0) return &kernel->cases[i];
    return NULL;
}

const KgenVariant *kgen_kernel_variant(const KgenKernel *kernel, const char *name) {
    for (int i = 0; i < kernel->variant_count; i++)
        if (strcmp(kernel->variants[i].name, name) == 0) return &kernel->variants[i];
    return NULL;
}
