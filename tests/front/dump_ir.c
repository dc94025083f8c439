/* dump_ir [-D NAME=VALUE]... [-I FOLDER]... FILE: runs the front end alone, and prints the IR and the messages. */
#include "front/front.h"
#include "ir/dump.h"

#include <string.h>
#include <unistd.h>

int main(int count, char **arguments) {
    static const Machine machine = {.target = "c", .isa = "avx2", .natural_bytes = 32};
    Context *context = context_new();
    for (int option; (option = getopt(count, arguments, "D:I:")) != -1;) {
        if (option == 'I') PUSH(context->arena, context->include_folders, optarg);
        if (option == 'D') PUSH(context->arena, context->definitions, {strsep(&optarg, "="), optarg, false});
    }
    const Ast *ast = front_parse(context, arguments[optind]);
    const Program *program = ast ? front_check(context, ast, &machine) : NULL;
    for (int i = 0; program && i < program->kernels.count; i++)
        fputs(dump_kernel(context, program->kernels.items[i]), stdout);
    diagnostics_print(context, stderr);
    context_free(context);
    return program ? 0 : 1;
}
