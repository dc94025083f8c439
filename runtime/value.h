/* Values as text, and the elements of arrays. */
#pragma once

#include "support.h"

enum { KGEN_VALUE_TEXT_BYTES = 32 };

/* NumPy's letter: 'b', 'i', 'u' or 'f'. */
char kgen_type_kind(KgenType type);
/* A number that fits the type: 1000, 1_000, 1e3, 0xff, 1<<20, 0.5, true. */
bool kgen_value_parse(KgenType type, const char *text, KgenValue *value);
/* The fewest digits that read back as the same value. */
void kgen_value_text(KgenType type, KgenValue value, char text[KGEN_VALUE_TEXT_BYTES]);

/* The elements of an array with the last index running fastest, as `count` rows of `length`. */
typedef struct {
    const KgenArgument *array;
    int outer_rank;
    size_t element_bytes, step_bytes;
    int64_t count, length;
} KgenRows;

KgenRows kgen_rows_of(const KgenParameter *parameter, const KgenArgument *array);
char *kgen_row_start(const KgenRows *rows, int64_t row);

/* Three digits and a unit: "12.3 ms". */
void kgen_seconds_text(double seconds, char text[KGEN_VALUE_TEXT_BYTES]);
