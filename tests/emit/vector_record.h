/* What vector_cases writes and vector_driver reads: for each case this, then the arrays, the expected contents of the
 * last of them, and a tolerance (a double) for each of its elements. */
#pragma once

#include <stdint.h>

enum { ARRAY_COUNT = 6 };

typedef struct {
    char function[16], description[112];
    int64_t scalar_argument;
    int32_t bytes[ARRAY_COUNT];
    int32_t element_bytes;
    int32_t is_float, ignores_sign_of_zero;
} CaseRecord;
