/* The directive that passes a line of the user's own to the target's compiler. */
#include "schedule/loops.h"

#include <string.h>

/* Whether the line would run on into the code after it. */
static bool is_open_ended(const char *line, bool is_fortran) {
    size_t length = strlen(line);
    while (length && strchr(" \t", line[length - 1])) length--;
    return line[length - 1] == (is_fortran ? '&' : '\\') || strstr(line, "/*") || strstr(line, "?\?/") ||
           strpbrk(line, "\r\n");
}

bool directive_pragma(Scheduler *scheduler, const Arguments *arguments) {
    Stmt *loop = arguments->loops.items[0];
    const Machine *machine = scheduler->machine;
    bool is_fortran = strcmp(machine->target, "fortran") == 0;
    const char *line = arguments->texts.items[0], *start = is_fortran ? "!" : "#pragma ";
    if (strncmp(line, start, strlen(start)) != 0)
        return schedule_refuse(
            scheduler, "for the target %s this line must begin with '%s'; give each target a schedule of its own",
            machine->target, start);
    if (is_open_ended(line, is_fortran))
        return schedule_refuse(scheduler, "this line would swallow the one after it; write it whole, with no comment");
    if (machine->is_gpu && loop->is_forall)
        return schedule_refuse(scheduler,
                               "for the target %s the forall '%s' is no loop unless it is made 'serial' first",
                               machine->target, loop->label);
    loop->pragmas = loop->pragmas ? arena_printf(scheduler->context->arena, "%s\n%s", loop->pragmas, line) : line;
    return true;
}
