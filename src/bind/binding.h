/* What the languages share: the entry points' signatures, as the fields of a template. */
#pragma once

#include "emit/generate.h"
#include "emit/names.h"

typedef struct {
    Generation *generation;
    Context *context;
    const Table *table; /* the language's: its section `names`, and a section for each scalar type */
    Names *names;
    bool is_cuda;
    Fields *fields; /* of the file: those of generate_fields, `is_cuda`, and the list `structs` */
    Map structs;    /* the name of each, by its layout */
} Binding;

/* Fills in `fields`. */
typedef void Binder(Binding *binding);

/* Has the last word on the text of the file. */
typedef const char *Finisher(const Generation *generation, const char *text);

Binder bind_python, bind_fortran;
Finisher bind_fortran_finish;

/* The name of the entry's function in the generated source: "f" or "f_cuda". */
const char *binding_symbol(const Binding *binding, const Entry *entry);
/* Names and describes the structs of every parameter. Name the functions first, so that they keep their names. */
void binding_add_structs(Binding *binding);
/* Adds to `entries` an item with `symbol`, and the lists `result` and `parameters`, whose items have the
 * keys of their type's section, or `struct`. Names the parameters in the current scope, and leaves their items in
 * `parameters`, which has room for them all. */
Fields *binding_add_entry(Binding *binding, const Entry *entry, Fields **parameters);
/* The extents that a caller sees, from the slowest to the contiguous one. A struct's fields are not among them. */
ExprList binding_extents(Arena *arena, const Var *array);
/* "in x: f32[n, 3] align(64)" */
const char *binding_declaration(Context *context, const Var *parameter);
/* A text that differs whenever the way to call the kernel does. */
const char *binding_signature(Context *context, const Kernel *kernel);
