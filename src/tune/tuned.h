/* x.tuned.yaml: an entry for each kernel, target, ISA, device and set of options. docs/tuning.md shows one. */
#pragma once

#include "emit/tuning.h"

/* False after reporting an error. */
bool tuned_read(Context *context, const char *path, TuningList *entries);
/* Whether the file is absent or is one of these, so that tuned_add may write it. Reports why not. */
bool tuned_is_writable(Context *context, const char *path);
/* Adds an entry, in place of any for the same thing. Several processes may do so at once. */
bool tuned_add(Context *context, const char *path, const Tuning *tuning);
