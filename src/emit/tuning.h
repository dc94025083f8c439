/* Values for params and for the scheduler's choices that hold for one kernel only, where -D holds for the whole file.
 */
#pragma once

#include "base/context.h"

typedef struct Generation Generation;
typedef LIST(Definition) DefinitionList;

/* What `kgenc tune` found for one kernel, target and device. Texts are "" where they do not apply. */
typedef struct {
    const char *kernel, *target, *isa, *device;
    const char *source_hash, *generator, *options; /* what it was found with; see tuning_options */
    const char *flags;                             /* for the target's compiler */
    const char *gain;
    DefinitionList values;
    Location location;
} Tuning;

typedef LIST(Tuning) TuningList;

typedef struct {
    TuningList entries; /* of --tuned */
    const char *device; /* part of a name, to choose among them; or NULL */
    /* For the tuner: the one kernel that is generated becomes an entry point for each of these. */
    LIST(DefinitionList) instances;
} Tunings;

/* For generate_prepare. Warns of each entry that is stale, and leaves its kernel as it is. */
void tuning_apply(Generation *generation);
/* Of the file and all that it imports. */
const char *tuning_source_hash(const Generation *generation);
/* The float mode and the context's -D values, but for those named in `tuned`, as one text. */
const char *tuning_options(Context *context, DefinitionList tuned);
/* "U=4 i_tile=64" */
const char *tuning_values_text(Arena *arena, DefinitionList values);
