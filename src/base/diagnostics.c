#include "base/diagnostics.h"

#include "base/context.h"

#include <stdlib.h>

void report(Context *context, Severity severity, Location location, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vprintf(context->arena, format, arguments);
    va_end(arguments);
    PUSH(context->arena, context->diagnostics.messages, {severity, location, message});
    context->diagnostics.error_count += severity == SEVERITY_ERROR;
}

void diagnostics_print(Context *context, FILE *stream) {
    static const char *const severities[] = {"error", "warning", "note"};
    EACH (diagnostic, context->diagnostics.messages) {
        Location at = diagnostic->location;
        if (at.source) fprintf(stream, "%s:%d: ", at.source->path, at.line);
        fprintf(stream, "%s: %s\n", severities[diagnostic->severity], diagnostic->message);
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
