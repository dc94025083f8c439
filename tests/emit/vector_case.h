/* One small kernel under construction, with its inputs:
 *
 *     kernel case(a, b, c: T[LONG], m: bool[LENGTH], index: I[LENGTH], inout r: R[LONG], k: i64) {
 *         for i in 0..LENGTH by lanes { ...body... }
 *     } */
#pragma once

#include "emit/generate.h"
#include "vector_record.h"

enum { LENGTH = MAX_LANES, LONG = 4 * LENGTH };
enum { A, B, C, MASK, INDEX, RESULT };

typedef struct {
    Context *context;
    Generation *generation;
    const Table *table;
    const Machine *machine;
    FILE *records;
    uint64_t seed;
    int one_in;
    const char *words;

    /* The case in hand. */
    int lanes;
    Kernel *kernel;
    Var *arrays[ARRAY_COUNT];
    Value *values[ARRAY_COUNT];
    Expr *i, *k;
    Block *body;
    CaseRecord record;
} Cases;

uint64_t case_random(Cases *cases, uint64_t limit);
Value case_random_value(Cases *cases, Scalar scalar);
/* Starts a case, with random arrays, unless it is too wide or falls outside the sample. */
bool case_begin(Cases *cases, Scalar operand, Scalar index, Scalar result, const char *format, ...)
    __attribute__((format(printf, 5, 6)));
/* The lanes of an array from `i` on. */
Expr *case_load(Cases *cases, int array);
/* Stores `value` in r from `i` on, unless it is NULL, and records what the reference interpreter makes of the case. */
void case_end(Cases *cases, Expr *value);
/* Makes the arrays of that number hold only `count` elements, so that a further one is unmapped. */
void case_shorten(Cases *cases, int array, int count);
