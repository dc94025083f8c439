/* Messages for the user. They are collected, and printed together at the end. A message that repeats an earlier one
 * at the same place, as happens when a kernel is compiled for several ISAs, is dropped with its notes. */
#pragma once

#include "base/list.h"
#include "base/map.h"
#include "base/source.h"

#include <stdbool.h>
#include <stdio.h>

typedef struct Context Context;

/* A note belongs to the message before it. */
typedef enum { SEVERITY_ERROR, SEVERITY_WARNING, SEVERITY_NOTE } Severity;

typedef struct {
    Severity severity;
    Location location;
    const char *message;
} Diagnostic;

typedef struct {
    LIST(Diagnostic) messages;
    int error_count;   /* dropped errors count too, so a step has failed if this has grown */
    int kept_count[2]; /* errors and warnings that were not dropped */
    Map seen;
    bool drops_notes;
} Diagnostics;

/* Further errors, or warnings, are dropped after a last message that says so. */
enum { MAX_MESSAGES = 50 };

void report(Context *context, Severity severity, Location location, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
void report_list(Context *context, Severity severity, Location location, const char *format, va_list arguments)
    __attribute__((format(printf, 4, 0)));
#define report_error(context, location, ...) report(context, SEVERITY_ERROR, location, __VA_ARGS__)
#define report_warning(context, location, ...) report(context, SEVERITY_WARNING, location, __VA_ARGS__)
#define report_note(context, location, ...) report(context, SEVERITY_NOTE, location, __VA_ARGS__)

/* Prints and forgets the messages so far, in colour on a terminal; the error count stays. */
void diagnostics_print(Context *context, FILE *stream);

/* For a broken invariant, never for bad input: aborts and asks for a bug report. */
_Noreturn void internal_error(const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
#define BUG(...) internal_error(__FILE__, __LINE__, __VA_ARGS__)
#define INVARIANT(condition) ((condition) ? (void)0 : BUG("%s does not hold", #condition))
