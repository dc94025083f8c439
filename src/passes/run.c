#include "passes/passes.h"

#include "ir/dump.h"
#include "ir/verify.h"

#include <string.h>

/* Verifying after every pass takes a tenth of the time, so it is for the builds and the options that hunt for faults.
 */
#ifdef __SANITIZE_ADDRESS__
enum { VERIFIES_EACH = true };
#else
enum { VERIFIES_EACH = false };
#endif

bool passes_run(Context *context, Kernel *kernel, const Machine *machine, const Pass *passes, int count) {
    int errors = context->diagnostics.error_count;
    for (const Pass *pass = passes; pass < passes + count; pass++) {
        pass->run(context, kernel, machine);
        if (context->diagnostics.error_count > errors) return false;
        if (VERIFIES_EACH || context->dump_after || pass == passes + count - 1)
            verify_kernel(context, kernel, pass->name);
        if (context->dump_after && strcmp(context->dump_after, pass->name) == 0) {
            context->has_dumped = true;
            fprintf(stderr, "// after %s, for %s\n%s", pass->name, machine->isa ? machine->isa : machine->target,
                    dump_kernel(context, kernel));
        }
    }
    return true;
}
