#include "emit/documentation.h"

#include "emit/layout.h"

void documentation_describe(Arena *arena, Fields *fields, const Kernel *kernel) {
    StringList lines = layout_lines(arena, kernel->documentation ? kernel->documentation : "");
    fields_flag(fields, "documentation", false);
    EACH (line, lines) {
        const char *text = layout_comment(arena, *line + (**line == ' '));
        fields_text(fields_item(fields, "documentation"), "line", *text ? arena_printf(arena, " %s", text) : "");
    }
}
