/* A program built for another machine gets its inputs, and leaves its outputs, as .npy files. */
#include "base/text.h"
#include "check/trial.h"
#include "drive/toolchain.h"
#include "value.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* The program lies in the process's scratch folder, which goes when kgenc ends. */
static const char *file_for(Arena *arena, const char *folder, const KgenParameter *parameter, const char *side) {
    return arena_printf(arena, "%s/%s.%s.npy", folder, side, parameter->name);
}

static bool add_input(Arena *arena, StringList *command, const char *folder, const Arrays *arrays, int k,
                      KgenError *error) {
    const KgenParameter *parameter = &arrays->parameters[k];
    if (parameter->role == KGEN_OUT || parameter->type == KGEN_VOID) return true;
    char number[KGEN_VALUE_TEXT_BYTES];
    kgen_value_text(parameter->type, arrays->arguments[k].value, number);
    const char *text = parameter->role == KGEN_BY_VALUE ? number : file_for(arena, folder, parameter, "in");
    words_add(arena, command, "--set", arena_printf(arena, "%s=%s", parameter->name, text), NULL);
    return parameter->role == KGEN_BY_VALUE || kgen_npy_write(text, parameter, &arrays->arguments[k], error);
}

static bool run_program(Arena *arena, StringList command, KgenError *error) {
    PUSH(arena, command, NULL);
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) return kgen_fail(error, "cannot make a pipe: %s", strerror(errno));
    pid_t child = fork();
    if (child == 0) {
        kgen_become_child();
        dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
        dup2(ends[1], STDERR_FILENO);
        execvp(command.items[0], (char *const *)command.items);
        dprintf(STDERR_FILENO, "cannot run %s: %s", command.items[0], strerror(errno));
        _exit(127);
    }
    close(ends[1]);
    Text said = {.arena = arena};
    char bytes[4096];
    for (ssize_t count; (count = read(ends[0], bytes, sizeof bytes)) > 0;)
        text_append_bytes(&said, bytes, (size_t)count);
    close(ends[0]);
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0)
        return kgen_fail(error, "cannot start %s: %s", command.items[0], strerror(errno));
    KgenError death;
    kgen_describe_death(status, &death);
    return status == 0 ||
           kgen_fail(error, "it %s: %.*s", death.message, (int)strcspn(text_string(&said), "\n"), text_string(&said));
}

bool trial_launch(const Trial *trial, const Candidate *candidate, const Arrays *arrays, KgenError *error) {
    Arena *arena = trial->arena;
    const char *folder = arena_printf(arena, "%s.data", candidate->module);
    StringList command = {0};
    words_add_all(arena, &command, trial->worker->plan->request->launcher);
    words_add(arena, &command, candidate->module, "--kernel", trial->worker->kernel->name, "--variant", candidate->name,
              "--repeat", "1", "--peaks", "no", "--label", "out", "-o", folder, NULL);
    const char *label = trial->worker->kernel->cases[0].label;
    if (*label) words_add(arena, &command, "--case", label, NULL);
    bool is_sound = kgen_make_folder(folder, error);
    for (int k = 0; k < arrays->count && is_sound; k++) is_sound = add_input(arena, &command, folder, arrays, k, error);
    is_sound = is_sound && run_program(arena, command, error);
    for (int k = 0; k < arrays->count; k++) {
        const char *path = file_for(arena, folder, &arrays->parameters[k], "out");
        if (is_sound && parameter_is_output(&arrays->parameters[k]))
            is_sound = kgen_npy_read(path, &arrays->parameters[k], &arrays->arguments[k], error);
        unlink(path);
        unlink(file_for(arena, folder, &arrays->parameters[k], "in"));
    }
    unlink(arena_printf(arena, "%s/out.timings", folder));
    rmdir(folder);
    return is_sound;
}
