#include "base/diagnostics.h"

#include "base/context.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* How many bytes of a long line are shown before and after the caret. */
enum { SHOWN_BEFORE = 120, SHOWN_AFTER = 120, TAB_WIDTH = 4 };

typedef struct {
    const char *severities[3], *bold, *caret, *plain;
} Palette;

static const char *const severity_names[] = {"error", "warning", "note"};
static const Palette colours = {{"\033[1;31m", "\033[1;35m", "\033[1;36m"}, "\033[1m", "\033[1;32m", "\033[0m"};
static const Palette no_colours = {{"", "", ""}, "", "", ""};

static bool is_new(Context *context, Location location, const char *message) {
    const char *path = location.source ? location.source->path : "";
    const char *key = arena_printf(context->arena, "%s:%d:%s", path, location.offset, message);
    if (map_get_string(&context->diagnostics.seen, key)) return false;
    map_put_string(context->arena, &context->diagnostics.seen, key, key);
    return true;
}

void report_list(Context *context, Severity severity, Location location, const char *format, va_list arguments) {
    Diagnostics *all = &context->diagnostics;
    all->error_count += severity == SEVERITY_ERROR;
    if (severity != SEVERITY_NOTE) all->drops_notes = all->kept_count[severity] > MAX_MESSAGES;
    if (all->drops_notes) return;
    Diagnostic diagnostic = {severity, location, arena_vprintf(context->arena, format, arguments)};
    if (severity != SEVERITY_NOTE) {
        all->drops_notes = !is_new(context, location, diagnostic.message);
        if (all->drops_notes) return;
        all->drops_notes = ++all->kept_count[severity] > MAX_MESSAGES;
    }
    if (all->drops_notes) {
        diagnostic.location = NOWHERE;
        diagnostic.message =
            arena_printf(context->arena, "too many %ss; the rest are not shown", severity_names[severity]);
    }
    PUSH(context->arena, all->messages, diagnostic);
}

void report(Context *context, Severity severity, Location location, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report_list(context, severity, location, format, arguments);
    va_end(arguments);
}

static bool continues_character(char byte) {
    return (byte & 0xc0) == 0x80;
}

/* Control characters from a file must not reach the terminal. */
static char printable(char byte) {
    return (unsigned char)byte < ' ' || byte == 0x7f ? '?' : byte;
}

static const char *printable_text(Arena *arena, const char *text) {
    char *copy = arena_printf(arena, "%s", text);
    for (char *at = copy; *at; at++)
        if (*at != '\n' && *at != '\t') *at = printable(*at);
    return copy;
}

/* The part of the line that is shown. */
static void find_excerpt(Location at, int *first, int *end) {
    const char *text = at.source->text;
    for (*first = at.offset; *first > 0 && text[*first - 1] != '\n'; --*first)
        if (at.offset - *first >= SHOWN_BEFORE + 3 * continues_character(text[*first])) break;
    for (*end = at.offset; *end < (int)at.source->length && text[*end] != '\n'; ++*end)
        if (*end - at.offset >= SHOWN_AFTER + 3 * continues_character(text[*end])) break;
}

static void print_excerpt(Arena *arena, FILE *stream, const Palette *palette, Location at) {
    const char *text = at.source->text;
    int first, end;
    find_excerpt(at, &first, &end);
    Text line = {.arena = arena}, marks = {.arena = arena};
    int column = 0, indent = 0;
    for (int i = first; i < end; i++) {
        int width = text[i] == '\t' ? TAB_WIDTH - column % TAB_WIDTH : !continues_character(text[i]);
        if (text[i] == '\t')
            text_printf(&line, "%*s", width, "");
        else
            text_printf(&line, "%c", printable(text[i]));
        column += width;
        if (i < at.offset) indent = column;
        if (i > at.offset && i < at.offset + at.length) text_append_bytes(&marks, "~~~~", (size_t)width);
    }
    const char *before = first > 0 && text[first - 1] != '\n' ? "..." : "";
    const char *after = end < (int)at.source->length && text[end] != '\n' ? "..." : "";
    int margin = fprintf(stream, "%5d", at.line);
    fprintf(stream, " | %s%s%s\n", before, text_string(&line), after);
    fprintf(stream, "%*s | %*s%s^%s%s\n", margin, "", indent + (int)strlen(before), "", palette->caret,
            text_string(&marks), palette->plain);
}

static bool wants_colour(FILE *stream) {
    const char *terminal = getenv("TERM"), *refusal = getenv("NO_COLOR");
    return isatty(fileno(stream)) && terminal && strcmp(terminal, "dumb") != 0 && !(refusal && *refusal);
}

static void print_message(Arena *arena, FILE *stream, const Palette *palette, const Diagnostic *diagnostic) {
    Location at = diagnostic->location;
    const char *place =
        at.source ? arena_printf(arena, "%s:%d:%d", at.source->path, at.line, location_column(at)) : "kgenc";
    fprintf(stream, "%s%s:%s %s%s:%s %s\n", palette->bold, printable_text(arena, place), palette->plain,
            palette->severities[diagnostic->severity], severity_names[diagnostic->severity], palette->plain,
            printable_text(arena, diagnostic->message));
}

void diagnostics_print(Context *context, FILE *stream) {
    const Palette *palette = wants_colour(stream) ? &colours : &no_colours;
    Location shown = NOWHERE;
    EACH (diagnostic, context->diagnostics.messages) {
        Location at = diagnostic->location;
        bool is_shown = diagnostic->severity == SEVERITY_NOTE && at.source == shown.source && at.offset == shown.offset;
        print_message(context->arena, stream, palette, diagnostic);
        if (at.source && !is_shown) print_excerpt(context->arena, stream, palette, at);
        shown = at;
    }
    context->diagnostics.messages.count = 0;
}

void internal_error(const char *file, int line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "kgenc: internal error at %s:%d: ", file, line);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputs("\nThis is a fault in kgenc. Please report it, with the input and the command line.\n", stderr);
    abort();
}
