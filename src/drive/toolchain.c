#include "drive/toolchain.h"

#include "drive/isolate.h"
#include "support.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const Toolchain toolchains[] = {
    {"c", KGEN_CPU, "", ".c", SETTING_CC, SETTING_CFLAGS},
    {"fortran", KGEN_CPU, "_fortran", ".f90", SETTING_FC, SETTING_FCFLAGS},
    {"opencl", KGEN_OPENCL, "_cl", "_cl.c", SETTING_CC, SETTING_CFLAGS},
    {"cuda", KGEN_CUDA, "_cuda", ".cu", SETTING_NVCC, SETTING_NVCCFLAGS},
};

static const Toolchain *find_toolchain(const char *target) {
    for (int i = 0; i < COUNT_OF(toolchains); i++)
        if (strcmp(toolchains[i].target, target) == 0) return &toolchains[i];
    return NULL;
}

bool toolchain_exists(const char *target) {
    return find_toolchain(target);
}

const Toolchain *toolchain_of(const char *target) {
    if (!toolchain_exists(target)) BUG("the target %s has no toolchain", target);
    return find_toolchain(target);
}

StringList toolchain_words(Driver *driver, SettingName name) {
    return words_split(driver->context->arena, driver->settings.items[name].value);
}

StringList words_split(Arena *arena, const char *text) {
    KgenWords words = {0};
    StringList list = {0};
    kgen_words_add_quoted(&words, text);
    for (int i = 0; i < words.count; i++) PUSH(arena, list, arena_printf(arena, "%s", words.items[i]));
    kgen_words_free(&words);
    return list;
}

static bool is_program(const char *path) {
    struct stat file;
    return stat(path, &file) == 0 && S_ISREG(file.st_mode) && access(path, X_OK) == 0;
}

StringList toolchain_find(Arena *arena, const char *program) {
    StringList found = {0};
    if (strchr(program, '/')) {
        if (is_program(program)) PUSH(arena, found, program);
        return found;
    }
    const char *folders = getenv("PATH");
    for (const char *at = folders ? folders : "/bin:/usr/bin"; *at; at += *at == ':') {
        int length = (int)strcspn(at, ":");
        const char *path = arena_printf(arena, "%.*s%s/%s", length, at, length ? "" : ".", program);
        if (is_program(path)) PUSH(arena, found, path);
        at += length;
    }
    return found;
}

const char *toolchain_missing(Driver *driver, SettingName compiler) {
    Arena *arena = driver->context->arena;
    StringList words = toolchain_words(driver, compiler);
    const char *program = words.count ? words.items[0] : "";
    if (toolchain_find(arena, program).count) return NULL;
    return arena_printf(arena, "the compiler '%s' is not installed; %s names another", program, settings_key(compiler));
}

const char *toolchain_architecture(Driver *driver) {
    Arena *arena = driver->context->arena;
    StringList command = toolchain_words(driver, SETTING_CC);
    words_add_all(arena, &command, toolchain_words(driver, SETTING_CFLAGS));
    PUSH(arena, command, "-dumpmachine");
    const char *triple = isolate_command(driver->context, command).reply;
    return strchr(triple, '-') ? arena_strndup(arena, triple, strcspn(triple, "-")) : NULL;
}

void words_add(Arena *arena, StringList *words, ...) {
    va_list arguments;
    va_start(arguments, words);
    for (const char *word; (word = va_arg(arguments, const char *));) PUSH(arena, *words, word);
    va_end(arguments);
}

void words_add_all(Arena *arena, StringList *words, StringList more) {
    EACH (word, more) PUSH(arena, *words, *word);
}
