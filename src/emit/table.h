/* The YAML tables under templates/, as trees of text. A table may begin with `inherits: c/scalar.yaml`; whatever it
 * lacks is then looked up there. */
#pragma once

#include "emit/template.h"
#include "ir/machine.h"

/* A text, or else a mapping or a sequence with its children in order. */
typedef struct TableNode {
    const char *key; /* in its mapping, or NULL */
    const char *text;
    LIST(struct TableNode *) children;
    Location location;
} TableNode;

/* The entries of the section `spell` that have one name, in order. A key may list several names, with commas. */
typedef struct TableEntry {
    const TableNode *node;
    const struct TableEntry *next;
} TableEntry;

typedef struct Table {
    const char *name;
    const struct Table *parent;
    TableNode *root;
    Map entries;          /* the first TableEntry of each name */
    Templates *templates; /* that it was loaded from */
} Table;

/* Parses a table the first time that it is asked for. Reports an error and gives NULL if it is missing or malformed. */
const Table *table_load(Templates *templates, const char *name);
/* `node` may be NULL. */
const TableNode *table_child(const TableNode *node, const char *key);
/* The text at `section`.`key`, or at `section` itself if `key` is NULL, in the nearest table that has it; or NULL. */
const char *table_text(const Table *table, const char *section, const char *key);
/* 0 and false if absent. */
int table_number(const Table *table, const char *section, const char *key);
bool table_flag(const Table *table, const char *section, const char *key);
/* The words, separated by white space, of that text in this table and in all that it inherits from. */
StringList table_words(Arena *arena, const Table *table, const char *section, const char *key);
/* From the section `machine`, whose keys are the fields of Machine. */
const Machine *table_machine(Arena *arena, const Table *table);
