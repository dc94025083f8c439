/* A libFuzzer target for the parser and the checker, which verifies the IR that it makes. See scripts/fuzz. */
#include "front/front.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const Machine machine = {.target = "c", .isa = "avx2", .natural_bytes = 32};
    /* An import would read files that are not part of the input. */
    if (memmem(data, size, "import", strlen("import"))) return -1;
    Context *context = context_new();
    const Ast *ast = front_parse_text(context, "fuzz.kdl", (const char *)data, size);
    bool is_accepted = ast && front_check(context, ast, &machine);
    INVARIANT(is_accepted == (context->diagnostics.error_count == 0));
    FILE *nowhere = fopen("/dev/null", "w");
    diagnostics_print(context, nowhere);
    fclose(nowhere);
    context_free(context);
    return 0;
}
