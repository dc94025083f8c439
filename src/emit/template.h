/* File skeletons. Every file under templates/ is built into the program, and --template-dir overrides them by name.
 *
 *   {{key}}               the text of `key`; its later lines are indented like the line that holds the tag
 *   {{#key}} ... {{/key}} once for each item of a list; once if a flag is set or a text is not empty
 *   {{^key}} ... {{/key}} once if the above would give nothing
 *   {{>c/header.h}}       another template
 *   {{! remark }}         nothing
 *
 * An item sees the keys around it, and the flags `first` and `last`. A line that holds only a tag leaves no blank
 * line behind. An unknown key is an error. Substituted text is never read as a template. */
#pragma once

#include "base/context.h"
#include "base/map.h"
#include "base/source.h"

typedef struct {
    Context *context;
    const char *folder;   /* of --template-dir, or NULL */
    Map sources;          /* by name, once read */
    Map tables;           /* by name, once parsed (see table.h) */
    StringList overrides; /* the paths that were read from `folder` */
} Templates;

/* The values that a template is filled with. */
typedef struct Fields Fields;

/* `name` is relative to templates/. Gives NULL if there is no such file. */
const Source *template_find(Templates *templates, const char *name);
/* The names of the templates in a folder such as "isa/", sorted. */
StringList template_names(Templates *templates, const char *folder);
/* Faults in a template are reported as errors, since it may be the user's; the result is never NULL. */
const char *template_render(Templates *templates, const char *name, const Fields *fields);

Fields *fields_new(Arena *arena);
/* NULL counts as "". */
void fields_text(Fields *fields, const char *key, const char *text);
void fields_number(Fields *fields, const char *key, long long number);
/* Also serves to declare a list that may stay empty: set it false before any fields_item. */
void fields_flag(Fields *fields, const char *key, bool is_set);
/* Adds an item to the list `key`, for the caller to fill. */
Fields *fields_item(Fields *fields, const char *key);
