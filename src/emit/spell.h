/* Spelling types and operations from the section `spell` of a table; docs/targets.md is the full description.
 *
 *   spell:
 *     add: $a + $b                       # for every type
 *     abs:
 *       f32: fabsf($a)                   # the first selector that matches; then the inherited table
 *       unsigned: $a
 *       signed scalar: |                 # a block is a helper, emitted once if it is used
 *         static inline $T $self($T a) { return a < 0 ? $neg(a) : a; }
 *     convert:
 *       int -> bool: $a != 0             # the operands' type -> the result's
 *
 * A selector lists alternatives with commas; each is words that must all hold: f32, f32x8, bool, mask, truth, int,
 * signed, unsigned, float, scalar, vector, x8 (lanes), 32bit (a lane), 16B (the whole), any, a flag of the speller,
 * or !word.
 *
 * In a form, $a to $d are the operands, $T and $R the operands' and the result's type, $self the helper's name,
 * $name the entry's, $t is like f32x8, $lanes, $bits and $bytes are sizes of $T, and $each(x[$lane]) lists the lanes.
 * Any other $word or $word(x, y) is that entry for the same types, or for
 * others: $word<unsigned>(x), $word<i32 -> f32>(x). Write ${word} before a letter and $$ for a dollar.
 *
 * Forms need no parentheses around operands: the section `operators` gives the precedence of each `infix` and
 * `prefix` operator (see c/family.yaml). Write an infix operator with a space on each side. */
#pragma once

#include "emit/names.h"

/* Text that knows how tightly it binds. It must not change, or go out of scope, once it has been an operand. */
typedef struct {
    const char *text;
    int precedence;
} Spelled;

/* Of a name, a call or anything in brackets. Tables use 1 to 99. */
enum { PRECEDENCE_ATOM = 100 };

/* The helpers that one file needs, each after those that it uses. A zeroed one is empty. */
typedef struct {
    StringList definitions;
    Map names;
} Helpers;

typedef struct {
    Context *context;
    const Table *table;
    Names *names;
    Helpers *helpers;
    StringList flags;  /* words that hold in selectors: "strict" and "fast" as the float mode says, and the caller's */
    Location location; /* blamed when the table has no spelling */
    const struct Operators *operators;
    Map cache;
    struct Memo *memos;
    struct ConstantMemo *constants;
    int depth;
} Speller;

Speller *speller_new(Context *context, const Table *table, Names *names, Helpers *helpers);

/* The entry `name` for operands of type `type` and a result of type `result`. A missing one is reported as an error. */
Spelled spell(Speller *speller, const char *name, Type type, Type result, int count, const Spelled *operands);
bool spell_exists(Speller *speller, const char *name, Type type, Type result);
/* An entry without operands, such as a keyword. */
const char *spell_word(Speller *speller, const char *name, Type type);
/* The entry `type`. */
const char *spell_type(Speller *speller, Type type);
/* An exact scalar constant, through the entries `literal` ($a is its digits, with no sign), `neg`, `true`, `false`,
 * `infinity`, `nan` and `lowest` (the most negative integer). */
Spelled spell_constant(Speller *speller, Scalar scalar, Value value);
/* Text of the caller's making, with its precedence read from the operators in it. */
Spelled spell_text(const Speller *speller, const char *text);

static inline Spelled spelled_atom(const char *text) {
    return (Spelled){text, PRECEDENCE_ATOM};
}

/* All the definitions, with blank lines between them. */
const char *helpers_text(Arena *arena, const Helpers *helpers);
