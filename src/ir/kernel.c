#include "ir/kernel.h"

#include "ir/walk.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

Kernel *kernel_copy(Context *context, const Kernel *kernel) {
    Kernel *copy = arena_copy(context->arena, kernel, sizeof *kernel);
    Map variables = {0};
    copy->body = block_copy(context, kernel->body, &variables);
    copy->result = expr_substitute_all(context, kernel->result, &variables);
    /* With no room left, a list moves before it grows, and so leaves the original alone. */
    copy->parameters.capacity = copy->checks.capacity = copy->schedules.capacity = 0;
    copy->applied.directives.capacity = copy->knobs.capacity = copy->remarks.capacity = 0;
    return copy;
}

VarList kernel_tables(Context *context, const Kernel *kernel) {
    Block all = {0};
    block_add_all(context, &all, kernel->body);
    if (kernel->result) block_add(context, &all, stmt_effect(context, kernel->result));
    VarList used = block_free_vars(context, all), tables = {0};
    EACH (var, used)
        if ((*var)->kind == VAR_TABLE) PUSH(context->arena, tables, *var);
    return tables;
}

void kernel_remark(Context *context, Kernel *kernel, Location location, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vprintf(context->arena, format, arguments);
    va_end(arguments);
    EACH (remark, kernel->remarks)
        if (remark->location.line == location.line && strcmp(remark->text, text) == 0) return;
    PUSH(context->arena, kernel->remarks, {location, text});
}

static bool offers(const Knob *knob, int64_t value) {
    EACH (choice, knob->choices)
        if (*choice == value) return true;
    return false;
}

static void apply_definition(Context *context, Knob *knob) {
    const char *text = context_definition(context, knob->name);
    if (!text) return;
    char *end;
    errno = 0;
    int64_t value = strtoll(text, &end, 0);
    if (*text && !*end && !errno && value >= 0 && value <= 1 << 20)
        knob->value = value;
    else
        report_error(context, NOWHERE, "-D %s=%s: a whole number from 0 to %d is needed", knob->name, text, 1 << 20);
}

int64_t kernel_knob(Context *context, Kernel *kernel, const char *name, int64_t preferred, const int64_t *choices,
                    int choice_count) {
    EACH (knob, kernel->knobs)
        if (strcmp(knob->name, name) == 0) return knob->value;
    Knob knob = {.name = name, .value = preferred};
    for (int i = 0; i < choice_count; i++) PUSH(context->arena, knob.choices, choices[i]);
    if (!offers(&knob, preferred)) PUSH(context->arena, knob.choices, preferred);
    apply_definition(context, &knob);
    PUSH(context->arena, kernel->knobs, knob);
    return knob.value;
}
