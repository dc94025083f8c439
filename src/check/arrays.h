/* The arguments of one call, in memory that the check owns. */
#pragma once

#include "base/arena.h"
#include "kgen.h"

/* NaN as a float. Integers get another, because -1 and 255 are common results. */
enum { POISON_NAN = 0xff, POISON_OTHER = 0xa5 };

typedef struct {
    char *start; /* what may be touched, between two unmapped stretches */
    size_t bytes;
} Fenced;

/* The kernel's result comes last, as an `out` array of rank 0, or as an unused scalar if there is none. */
typedef struct {
    int count;
    KgenParameter *parameters;
    KgenArgument *arguments;
    Fenced *memory;
} Arrays;

bool parameter_is_output(const KgenParameter *parameter);
/* Has the scalars and shapes of `call`. False if there is not enough memory. */
bool arrays_new(Arena *arena, const KgenCall *call, Arrays *arrays);
void arrays_free(Arrays *arrays);
/* Copies the inputs, unless they are NULL, and poisons the rest. Each array starts, or else ends, as near to an
 * unmapped page as its alignment allows. */
void arrays_reset(Arrays *arrays, const Arrays *inputs, bool ends_at_fence, bool has_other_poison);
/* Gives them to `call`, which must be of the same shape. */
void arrays_lend(const Arrays *arrays, KgenCall *call);
/* What has changed since arrays_reset that no kernel may change, or NULL. */
const char *arrays_find_damage(Arena *arena, const Arrays *arrays, const Arrays *inputs, bool has_other_poison);
/* Whether an element still holds what arrays_reset puts there when `has_other_poison` is false. */
bool element_is_poison(KgenType type, const void *element);
