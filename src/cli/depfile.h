/* The rule that -MD writes for make. */
#pragma once

#include "base/context.h"

/* A path as make reads it, or NULL after reporting one that make cannot. */
const char *depfile_quote(Context *context, const char *path);
/* `targets` are already quoted. With `has_phonies`, each input but the first gets an empty rule, so that make
 * survives its removal. NULL after an error. */
const char *depfile_text(Context *context, StringList targets, StringList inputs, bool has_phonies);
/* Whether a text is laid out as depfile_text lays it out, and holds nothing else. */
bool depfile_is_own_text(const char *text);
