#include "emit/layout.h"

#include "base/text.h"

#include <limits.h>
#include <stdbool.h>
#include <string.h>

enum { CONTINUATION_INDENT = 4, NARROWEST_PIECE = 40 };

/* How much it hurts to break at the space `at`, brackets aside. */
static int break_cost(const char *at) {
    static const char *const operators[] = {" ? ", " : ", " || ", " && ", " + ", " - ", " | ", " & ", " * ", " / "};
    static const int costs[] = {1, 1, 1, 2, 3, 3, 3, 4, 4, 4};
    if (at[-1] == ',' || at[-1] == ';' || (at[-1] == ')' && !strncmp(at, " return ", 8))) return 0;
    for (int k = 0; k < COUNT_OF(operators); k++)
        if (at[1] == operators[k][1] && strncmp(at, operators[k], strlen(operators[k])) == 0) return costs[k];
    return at[-1] == '=' && at[-2] == ' ' ? 5 : 40;
}

/* The length of the first piece: up to the best space within `room`, or failing that the first one beyond. */
static int find_break(const char *line, int room) {
    int best = 0, best_cost = INT_MAX, depth = 0, at = 0;
    char quote = '\0';
    for (; line[at] && (at <= room || !best); at++) {
        char c = line[at];
        if (quote && c == '\\' && line[at + 1])
            at++;
        else if (c == quote)
            quote = '\0';
        else if (!quote && (c == '"' || c == '\''))
            quote = c;
        if (quote) continue;
        depth += (c == '(' || c == '[' || c == '{') - (c == ')' || c == ']' || c == '}');
        if (c != ' ' || at < 2) continue;
        int cost = 6 * depth + break_cost(line + at) + (at < room / 3 ? 15 : 0);
        if (cost > best_cost) continue;
        best = at;
        best_cost = cost;
    }
    return best ? best : at;
}

StringList layout_wrap(Arena *arena, const char *line, int indent, int width) {
    StringList pieces = {0};
    int left = (int)strlen(line);
    for (int margin = indent;; margin = indent + CONTINUATION_INDENT) {
        int room = width - margin > NARROWEST_PIECE / 4 ? width - margin : NARROWEST_PIECE;
        int length = left <= room ? left : find_break(line, room);
        char *piece = memset(arena_alloc(arena, (size_t)margin + (size_t)length + 1), ' ', (size_t)margin);
        memcpy(piece + margin, line, (size_t)length);
        PUSH(arena, pieces, piece);
        if (length + 1 >= left) return pieces;
        line += length + 1;
        left -= length + 1;
    }
}

const char *layout_join(Arena *arena, StringList items, const char *separator) {
    Text text = {.arena = arena};
    for (int k = 0; k < items.count; k++) {
        if (k) text_append(&text, separator);
        text_append(&text, items.items[k]);
    }
    return text_string(&text);
}

StringList layout_lines(Arena *arena, const char *text) {
    StringList lines = {0};
    while (*text) {
        size_t length = strcspn(text, "\n");
        PUSH(arena, lines, arena_strndup(arena, text, length));
        text += length + (text[length] == '\n');
    }
    return lines;
}

const char *layout_comment(Arena *arena, const char *text) {
    Text safe = {.arena = arena};
    for (const char *at = text; *at; at++) {
        bool is_control = (unsigned char)*at < ' ' || *at == '\x7f';
        text_append_bytes(&safe, is_control ? " " : at, 1);
        if (!strncmp(at, "*/", 2) || !strncmp(at, "/*", 2) || !strncmp(at, "??", 2)) text_append(&safe, " ");
    }
    while (safe.length && strchr(" \\", safe.data[safe.length - 1])) safe.data[--safe.length] = '\0';
    return text_string(&safe);
}

const char *layout_c_string(Arena *arena, const char *text) {
    Text literal = {.arena = arena};
    text_append(&literal, "\"");
    for (const char *at = text; *at; at++) {
        unsigned char c = (unsigned char)*at;
        if (c == '"' || c == '\\' || (c == '?' && at > text && at[-1] == '?'))
            text_printf(&literal, "\\%c", c);
        else if (c == '\n')
            text_append(&literal, "\\n");
        else if (c < ' ' || c > '~')
            text_printf(&literal, "\\%03o", c);
        else
            text_append_bytes(&literal, at, 1);
    }
    text_append(&literal, "\"");
    return text_string(&literal);
}
