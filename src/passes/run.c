#include "passes/passes.h"

#include "ir/dump.h"
#include "ir/verify.h"

#include <string.h>

bool passes_run(Context *context, Kernel *kernel, const Machine *machine, const Pass *passes, int count) {
    int errors = context->diagnostics.error_count;
    for (const Pass *pass = passes; pass < passes + count; pass++) {
        pass->run(context, kernel, machine);
        if (context->diagnostics.error_count > errors) return false;
        verify_kernel(context, kernel, pass->name);
        if (context->dump_after && strcmp(context->dump_after, pass->name) == 0) {
            context->has_dumped = true;
            fprintf(stderr, "// after %s, for %s\n%s", pass->name, machine->isa ? machine->isa : machine->target,
                    dump_kernel(context, kernel));
        }
    }
    return true;
}
