#include "drive/nvrtc.h"

#include "drive/toolchain.h"
#include "support.h"

#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define NVRTC_FUNCTIONS(X)                                                                                             \
    X(nvrtcCreateProgram, int, (void **, const char *, const char *, int, const char *const *, const char *const *))   \
    X(nvrtcCompileProgram, int, (void *, int, const char *const *))                                                    \
    X(nvrtcGetProgramLogSize, int, (void *, size_t *))                                                                 \
    X(nvrtcGetProgramLog, int, (void *, char *))                                                                       \
    X(nvrtcGetCUBINSize, int, (void *, size_t *))                                                                      \
    X(nvrtcGetCUBIN, int, (void *, char *))

typedef struct {
    NVRTC_FUNCTIONS(KGEN_MEMBER)
} Api;

static bool is_default(const Driver *driver, SettingName name) {
    return strcmp(driver->settings.items[name].origin, "default") == 0;
}

const char *nvrtc_library(Driver *driver) {
    Arena *arena = driver->context->arena;
    if (!is_default(driver, SETTING_NVCC) || !is_default(driver, SETTING_NVCCFLAGS)) return NULL;
    StringList compilers = toolchain_find(arena, driver->settings.items[SETTING_NVCC].value);
    char folder[PATH_MAX];
    if (!compilers.count || !realpath(compilers.items[0], folder) || !driver_device(driver, "cuda")->version)
        return NULL;
    *strrchr(folder, '/') = '\0';
    /* Older versions lack --no-cache, which saves NVRTC from starting the driver. */
    glob_t found = {0};
    glob(arena_printf(arena, "%s/../lib*/libnvrtc.so.1[3-9]", folder), 0, NULL, &found);
    const char *path = found.gl_pathc ? arena_printf(arena, "%s", found.gl_pathv[found.gl_pathc - 1]) : NULL;
    globfree(&found);
    return path;
}

static bool write_image(const char *path, const char *source, const char *image, size_t size, KgenError *error) {
    KgenOutput output;
    if (!kgen_output_open(&output, path, error)) return false;
    int stem = (int)strcspn(source, ".");
    fprintf(output.stream, ".section .note.GNU-stack, \"\", %%progbits\n.section .rodata\n.balign 64\n");
    fprintf(output.stream, ".globl kgen_image_%.*s\nkgen_image_%.*s:", stem, source, stem, source);
    for (size_t k = 0; k < size; k++) fprintf(output.stream, k % 32 ? ",%d" : "\n.byte %d", (unsigned char)image[k]);
    fputs("\n.end\n", output.stream); /* the cache adds a trailer to its files */
    return kgen_output_close(&output, error);
}

static bool compile(Arena *arena, const Step *step, const char *path, KgenError *error) {
    static const KgenSymbol symbols[] = {NVRTC_FUNCTIONS(KGEN_SYMBOL)};
    Api api;
    void *program = NULL;
    size_t size = 0;
    if (!kgen_library_load(step->command.items[0], symbols, COUNT_OF(symbols), &api, error)) return false;
    int status = api.nvrtcCreateProgram(&program, step->files.items[0].text, step->source, 0, NULL, NULL);
    if (!status) status = api.nvrtcCompileProgram(program, step->command.count - 1, step->command.items + 1);
    if (!status) status = api.nvrtcGetCUBINSize(program, &size);
    if (status) api.nvrtcGetProgramLogSize(program, &size);
    char *text = NEW_ARRAY(arena, char, size + 1);
    if (!status && !api.nvrtcGetCUBIN(program, text)) return write_image(path, step->source, text, size, error);
    if (status) api.nvrtcGetProgramLog(program, text);
    fputs(text, stderr);
    return kgen_fail(error, "NVRTC gave the status %d", status);
}

Step *nvrtc_step(Driver *driver, const char *library, const Generation *generation) {
    Arena *arena = driver->context->arena;
    Step *step = NEW(arena, Step);
    *step = (Step){.source = generation->files.items[0].name, .ending = ".s", .stand_in = compile};
    words_add(arena, &step->command, library, arena_printf(arena, "-arch=%s", driver_device(driver, "cuda")->version),
              "--no-cache", NULL);
    PUSH(arena, step->files, generation->files.items[0]);
    return step;
}
