#include "emit/fortran/lines.h"

#include "base/text.h"
#include "emit/layout.h"

#include <string.h>

enum { MOST_CONTINUATIONS = 255, LONGEST_SENTINEL = 8 };

typedef struct {
    Context *context;
    Text text;
    int width;
} Page;

/* Cuts anywhere, even inside a name or a string, which an & at each side of the cut allows. Gives the lines used. */
static int write_cut(Page *page, const char *line, const char *end, const char *resume) {
    int count = 1, room = page->width - 1;
    for (; (int)(strlen(line) + strlen(end)) > room + 1; count++) {
        while (room > 1 && (line[room] == ' ' || line[room - 1] == ' ') && line[room - 1] != ',') room--;
        text_printf(&page->text, "%.*s&\n%s", room, line, resume);
        line += room;
        room = page->width - 1 - (int)strlen(resume);
    }
    text_printf(&page->text, "%s%s\n", line, end);
    return count;
}

static void write_statement(Page *page, const char *code, int indent) {
    size_t start = page->text.length;
    StringList pieces = layout_wrap(page->text.arena, code, indent, page->width - 2);
    int count = 0;
    EACH (piece, pieces) count += write_cut(page, *piece, piece == &LAST(pieces) ? "" : " &", "&");
    if (count <= MOST_CONTINUATIONS + 1) return;
    page->text.length = start;
    if (write_cut(page, code, "", "&") > MOST_CONTINUATIONS + 1)
        report_error(page->context, NOWHERE, "'%.40s...' needs more than the %d continuation lines that Fortran allows",
                     code, MOST_CONTINUATIONS);
}

/* Comments have no continuation: each piece is a comment of its own. */
static void write_comment(Page *page, const char *comment, int indent) {
    int mark = (int)strspn(comment, "!>"), room = page->width - indent - mark - 1;
    for (const char *rest = comment + mark; *(rest += strspn(rest, " "));) {
        int length = (int)strnlen(rest, (size_t)room), space = length;
        while (space > 0 && rest[space] != ' ' && rest[space]) space--;
        while (length > 1 && (rest[length] & 0xc0) == 0x80) length--; /* not inside a UTF-8 character */
        length = space ? space : length;
        text_printf(&page->text, "%*s%.*s %.*s\n", indent, "", mark, comment, length, rest);
        rest += length;
    }
}

/* A directive goes on after its own first word, such as `!$omp`. */
static void write_directive(Page *page, const char *directive, int indent) {
    Arena *arena = page->text.arena;
    int sentinel = (int)strcspn(directive, " ");
    write_cut(page, arena_printf(arena, "%*s%s", indent, "", directive), "",
              arena_printf(arena, "%.*s&", sentinel < LONGEST_SENTINEL ? sentinel : LONGEST_SENTINEL, directive));
}

static void write_line(Page *page, const char *line) {
    int indent = (int)strspn(line, " ");
    const char *code = line + indent;
    if (indent > page->width / 3) indent = page->width / 3;
    if (code[0] == '#' || !code[0])
        text_printf(&page->text, "%s\n", code);
    else if (indent + (int)strlen(code) <= page->width)
        text_printf(&page->text, "%*s%s\n", indent, "", code);
    else if (code[0] == '!' && !strchr(" >!", code[1]))
        write_directive(page, code, indent);
    else if (code[0] == '!')
        write_comment(page, code, indent);
    else
        write_statement(page, code, indent);
}

const char *fortran_fit_lines(Context *context, const char *source, int width) {
    /* The standard allows no longer line, whatever the option says. */
    if (width == 0 || width > FORTRAN_LONGEST_LINE) width = FORTRAN_LONGEST_LINE;
    Page page = {context, {.arena = context->arena}, width};
    StringList lines = layout_lines(context->arena, source);
    EACH (line, lines) write_line(&page, *line);
    return text_string(&page.text);
}
