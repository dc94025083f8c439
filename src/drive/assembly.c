#include "drive/assembly.h"

#include "base/file.h"
#include "base/text.h"
#include "drive/steps.h"
#include "drive/toolchain.h"

#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NEWEST_LLVM = 30, OLDEST_LLVM = 11 };

static const char *compile(Driver *driver, Cache *cache, const Generation *generation) {
    Arena *arena = driver->context->arena;
    Step step = {.command = toolchain_words(driver, SETTING_CC),
                 .source = generation->files.items[0].name,
                 .ending = ".s",
                 .is_never_kept = true};
    words_add_all(arena, &step.command, toolchain_words(driver, SETTING_CFLAGS));
    words_add(arena, &step.command, "-S", "-w", NULL);
    EACH (file, generation->files) PUSH(arena, step.files, *file);
    if (steps_run(cache, (Step *[]){&step}, 1)) return file_read_text(arena, cache_path(cache, step_key(arena, &step)));
    report_error(driver->context, NOWHERE, "%s", step.failure);
    return NULL;
}

/* Labels and instructions, without directives and comments. */
static StringList lines_of(Arena *arena, const char *text) {
    StringList lines = {0};
    for (size_t length; *text; text += length + (text[length] != '\0')) {
        length = strcspn(text, "\n");
        const char *first = text + strspn(text, " \t");
        bool is_label = first == text && memchr(text, ':', length);
        if (first >= text + length || *first == '#' || *first == '/' || (*first == '.' && !is_label)) continue;
        PUSH(arena, lines, arena_strndup(arena, text, is_label ? strcspn(text, ":") + 1 : length));
    }
    return lines;
}

static int weight_of(const char *line) {
    static const char *const registers[] = {"%zmm", "%ymm", "%xmm", ".4s", ".2d", ".8h", ".16b"};
    for (int i = 0; i < COUNT_OF(registers); i++)
        if (strstr(line, registers[i]))
            return strstr(line, "mask") || strstr(line, "ss\t") || strstr(line, "sd\t") ? 2 : 16;
    return 1;
}

static const char *hottest_loop(Arena *arena, StringList lines) {
    Map labels = {0};
    const char **best_first = NULL, **best_last = NULL, **last_loop = NULL;
    int best_weight = 0;
    EACH (line, lines) {
        const char *target = strstr(*line, ".L");
        if (**line == '.') map_put_string(arena, &labels, arena_strndup(arena, *line, strlen(*line) - 1), line);
        const char **first = target && target != *line ? map_get_string(&labels, target) : NULL;
        if (!first || (last_loop && first < last_loop)) continue;
        int weight = 0;
        for (const char **inside = first; inside <= line; inside++) weight += weight_of(*inside);
        last_loop = line;
        if (weight <= best_weight) continue;
        best_weight = weight;
        best_first = first;
        best_last = line;
    }
    Text text = {.arena = arena};
    for (const char **line = best_first; line && line <= best_last; line++) text_printf(&text, "%s\n", *line);
    return text_string(&text);
}

/* Distributions put the version in the name. */
static const char *find_llvm_mca(Arena *arena) {
    StringList found = toolchain_find(arena, "llvm-mca");
    for (int version = NEWEST_LLVM; !found.count && version >= OLDEST_LLVM; version--)
        found = toolchain_find(arena, arena_printf(arena, "llvm-mca-%d", version));
    return found.count ? found.items[0] : NULL;
}

static bool analyse(Driver *driver, StringList command, const char *path, const char *loop) {
    Context *context = driver->context;
    FILE *file = fopen(path, "we");
    if (!file || (fputs(loop, file) < 0) + (fclose(file) != 0)) {
        report_error(context, NOWHERE, "cannot write %s: %m", path);
        return false;
    }
    pid_t process;
    int status = 0;
    words_add(context->arena, &command, path, NULL);
    PUSH(context->arena, command, NULL);
    int error = posix_spawnp(&process, command.items[0], NULL, NULL, (char *const *)command.items, environ);
    if (!error && waitpid(process, &status, 0) == process && status == 0) return true;
    report_error(context, NOWHERE, "the analyser %s %s", command.items[0], error ? strerror(error) : "failed");
    return false;
}

bool assembly_print_hot_loops(const Generation *generation, const char *analyser, FILE *stream) {
    Context *context = generation->context;
    Driver *driver = driver_new(context, NULL);
    Cache *cache =
        driver ? cache_open(context, strtoll(driver->settings.items[SETTING_CACHE_MEGABYTES].value, NULL, 10) << 20)
               : NULL;
    const char *assembly = cache ? compile(driver, cache, generation) : NULL;
    if (!assembly) return false;
    const char *loop = hottest_loop(context->arena, lines_of(context->arena, assembly));
    fprintf(stream, "\n%s\n", *loop ? loop : "The compiled code has no loop.");
    fflush(stream);
    StringList command = {0};
    words_add(context->arena, &command, analyser ? analyser : find_llvm_mca(context->arena), NULL);
    return !*loop || !command.count || analyse(driver, command, cache_path(cache, "hot-loop.s"), loop);
}
