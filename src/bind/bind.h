/* --bind: what lets another language call the C or CUDA output. The text is in templates/bind/. */
#pragma once

#include "emit/generate.h"

/* Why `language` cannot be bound to that target, or NULL if it can. */
const char *bind_refusal(Arena *arena, const char *language, const char *target);
/* As generate, and adds a file for each language that is named. */
Generation *bind_generate(Context *context, const GenerateOptions *options, StringList names);
