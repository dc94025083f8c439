#include "cli/depfile.h"

#include "base/text.h"
#include "emit/layout.h"

#include <string.h>

const char *depfile_quote(Context *context, const char *path) {
    Text quoted = {.arena = context->arena};
    if (strpbrk(path, "\n\r")) {
        report_error(context, NOWHERE, "make cannot name the file %s", layout_c_string(context->arena, path));
        return NULL;
    }
    for (const char *at = path; *at; at++) {
        bool is_special = strchr(" \t#:", *at) != NULL;
        /* Backslashes are literal, except before a character that needs one. */
        for (const char *before = at; is_special && before > path && before[-1] == '\\'; before--)
            text_append(&quoted, "\\");
        text_printf(&quoted, "%s%c", is_special ? "\\" : *at == '$' ? "$" : "", *at);
    }
    return text_string(&quoted);
}

const char *depfile_text(Context *context, StringList targets, StringList inputs, bool has_phonies) {
    Arena *arena = context->arena;
    Text rule = {.arena = arena}, phonies = {.arena = arena};
    text_printf(&rule, "%s:", layout_join(arena, targets, " "));
    EACH (path, inputs) {
        const char *input = depfile_quote(context, *path);
        if (!input) return NULL;
        text_printf(&rule, " \\\n  %s", input);
        if (has_phonies && path != inputs.items) text_printf(&phonies, "%s:\n", input);
    }
    return arena_printf(arena, "%s\n%s", text_string(&rule), text_string(&phonies));
}

bool depfile_is_own_text(const char *text) {
    const char *end = strchr(text, '\n');
    if (!end || end - text < 3 || strncmp(end - 3, ": \\\n  ", 6) != 0) return false;
    for (const char *line = end + 1; *line; line = end + 1) {
        bool is_input = end[-1] == '\\';
        if (!(end = strchr(line, '\n')) || (is_input ? strncmp(line, "  ", 2) != 0 : end[-1] != ':')) return false;
    }
    return true;
}
