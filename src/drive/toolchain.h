/* The compilers of each target, and their command lines. */
#pragma once

#include "drive/driver.h"

typedef struct {
    const char *target;
    KgenDeviceKind device;
    const char *symbol_ending; /* of its entry points */
    const char *source_ending; /* of the generated file that is compiled */
    SettingName compiler, flags;
} Toolchain;

const Toolchain *toolchain_of(const char *target);
/* False for a target that kgenc only writes code for. */
bool toolchain_exists(const char *target);
/* A setting, split as a shell would. */
StringList toolchain_words(Driver *driver, SettingName name);
/* Every file along PATH that the program's name could mean; the first is the one that runs. */
StringList toolchain_find(Arena *arena, const char *program);
/* Why that compiler cannot be run, or NULL. */
const char *toolchain_missing(Driver *driver, SettingName compiler);
/* What the C compiler builds for, such as "aarch64"; or NULL if it does not say. */
const char *toolchain_architecture(Driver *driver);

StringList words_split(Arena *arena, const char *text);
/* Adds the arguments, up to a NULL. */
void words_add(Arena *arena, StringList *words, ...) __attribute__((sentinel));
void words_add_all(Arena *arena, StringList *words, StringList more);
