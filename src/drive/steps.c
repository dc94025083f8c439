#include "drive/steps.h"

#include "affinity.h"
#include "base/map.h"
#include "base/text.h"
#include "device.h"
#include "drive/toolchain.h"
#include "emit/layout.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static void hash_text(KgenHash *hash, const char *text) {
    kgen_hash_add(hash, text, strlen(text));
}

static void hash_stamp(KgenHash *hash, const char *path) {
    struct stat file;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode)) return;
    long long stamp[] = {file.st_size, file.st_mtim.tv_sec, file.st_mtim.tv_nsec, (long long)file.st_ino};
    kgen_hash_add(hash, stamp, sizeof stamp);
}

/* A word may name a program, perhaps behind a wrapper of the same name, or a file of options or declarations. */
static void hash_words(Arena *arena, KgenHash *hash, StringList words) {
    EACH (word, words) {
        hash_text(hash, *word);
        hash_stamp(hash, *word + (**word == '@'));
        if (strchr(*word, '=')) hash_stamp(hash, strchr(*word, '=') + 1);
        if (**word == '-') continue;
        StringList programs = toolchain_find(arena, *word);
        EACH (program, programs) hash_stamp(hash, *program);
    }
}

/* -march=native means something else on the next machine that shares this home folder. */
static void hash_surroundings(KgenHash *hash, StringList command) {
    static const char *const variables[] = {
        "CPATH",           "C_INCLUDE_PATH",     "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "COMPILER_PATH",
        "GCC_EXEC_PREFIX", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS",  "NVCC_CCBIN",   "LD_RUN_PATH"};
    for (int i = 0; i < COUNT_OF(variables); i++) hash_text(hash, getenv(variables[i]) ? getenv(variables[i]) : "");
    KgenDeviceInfo cpu;
    EACH (word, command)
        if (strstr(*word, "native") && kgen_device_choose(KGEN_CPU, NULL, &cpu, NULL)) hash_text(hash, cpu.name);
}

const char *step_key(Arena *arena, Step *step) {
    if (step->key) return step->key;
    KgenHash hash = kgen_hash_new();
    hash_words(arena, &hash, step->command);
    hash_words(arena, &hash, step->libraries);
    hash_surroundings(&hash, step->command);
    hash_text(&hash, step->source ? step->source : "");
    EACH (file, step->files) {
        hash_text(&hash, file->name);
        hash_text(&hash, file->text);
    }
    EACH (object, step->objects) hash_text(&hash, step_key(arena, *object));
    char text[KGEN_HASH_TEXT_BYTES];
    kgen_hash_text(hash, text);
    return step->key = arena_printf(arena, "%s%s", text, step->ending);
}

typedef struct {
    Step *step;
    StringList command;
    pid_t process;
    int output; /* a pipe, while it runs */
    Text printed;
} Job;

typedef LIST(Job) JobList;

static bool write_files(Cache *cache, const Step *step, const char *folder, KgenError *error) {
    if (!kgen_make_folder(folder, error)) return false;
    EACH (file, step->files) {
        KgenOutput output;
        if (!kgen_output_open(&output, arena_printf(cache->context->arena, "%s/%s", folder, file->name), error))
            return false;
        fputs(file->text, output.stream);
        if (!kgen_output_close(&output, error)) return false;
    }
    return true;
}

static StringList whole_command(Cache *cache, const Step *step, const char *folder) {
    Arena *arena = cache->context->arena;
    StringList command = {0};
    words_add_all(arena, &command, step->command);
    /* Fortran also writes a .mod file, which would land in the user's folder. */
    if (step->source && strstr(step->source, ".f90")) words_add(arena, &command, "-J", folder, NULL);
    if (step->replaces_headers) words_add(arena, &command, "-I", folder, NULL);
    if (step->source) words_add(arena, &command, "-c", arena_printf(arena, "%s/%s", folder, step->source), NULL);
    EACH (object, step->objects) PUSH(arena, command, cache_path(cache, (*object)->key));
    words_add_all(arena, &command, step->libraries);
    words_add(arena, &command, "-o", cache_path(cache, step->key), NULL);
    return command;
}

static _Noreturn void become_compiler(const Cache *cache, const Job *job, const char *folder, int output) {
    StringList command = job->command;
    Arena *arena = cache->context->arena;
    rlim_t seconds = (rlim_t)cache->compiler_seconds;
    kgen_become_child();
    if (seconds) setrlimit(RLIMIT_CPU, &(struct rlimit){seconds, seconds});
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    setenv("TMPDIR", folder, true);
    KgenError error;
    if (job->step->stand_in) {
        if (job->step->stand_in(arena, job->step, LAST(command), &error)) _exit(0);
        fprintf(stderr, "%s\n", error.message);
        _exit(1);
    }
    PUSH(arena, command, NULL);
    execvp(command.items[0], (char *const *)command.items);
    fprintf(stderr, "cannot run %s: %s\n", command.items[0], strerror(errno));
    _exit(127);
}

static bool start_job(Cache *cache, Job *job) {
    Arena *arena = cache->context->arena;
    const char *folder = arena_printf(arena, "%s.d", cache_path(cache, job->step->key));
    KgenError error;
    int ends[2];
    job->command = whole_command(cache, job->step, folder);
    if (!write_files(cache, job->step, folder, &error)) {
        job->step->failure = arena_printf(arena, "%s", error.message);
        return false;
    }
    bool has_pipe = pipe2(ends, O_CLOEXEC) == 0;
    job->process = has_pipe ? fork() : -1;
    if (job->process == 0) become_compiler(cache, job, folder, ends[1]);
    if (job->process < 0) job->step->failure = arena_printf(arena, "cannot start a compiler: %s", strerror(errno));
    if (has_pipe) close(ends[1]);
    if (has_pipe && job->process < 0) close(ends[0]);
    job->output = job->process > 0 ? ends[0] : -1;
    return job->process > 0;
}

static void finish_job(Cache *cache, Job *job) {
    Arena *arena = cache->context->arena;
    Step *step = job->step;
    int status = -1;
    close(job->output);
    job->output = -1;
    waitpid(job->process, &status, 0);
    KgenError death;
    kgen_describe_death(status, &death);
    if (status == 0) kgen_fail(&death, "wrote no output");
    if (status != 0 || access(cache_path(cache, step->key), F_OK) != 0)
        step->failure = arena_printf(arena, "%s %s:\n%s\n%s", job->command.items[0], death.message,
                                     layout_join(arena, job->command, " "), text_string(&job->printed));
    else if (!step->is_never_kept)
        cache_store(cache, step->key);
}

/* Waits for the running jobs to print or to end, and gives the number that have ended. */
static int serve_jobs(Cache *cache, JobList jobs, struct pollfd *outputs) {
    for (int i = 0; i < jobs.count; i++) outputs[i] = (struct pollfd){.fd = jobs.items[i].output, .events = POLLIN};
    if (poll(outputs, (nfds_t)jobs.count, -1) <= 0) return 0;
    int ended = 0;
    for (int i = 0; i < jobs.count; i++) {
        if (!outputs[i].revents) continue;
        char bytes[4096];
        ssize_t count = read(outputs[i].fd, bytes, sizeof bytes);
        if (count > 0) text_append_bytes(&jobs.items[i].printed, bytes, (size_t)count);
        if (count <= 0) finish_job(cache, &jobs.items[i]);
        ended += count <= 0;
    }
    return ended;
}

static void run_jobs(Cache *cache, JobList jobs) {
    struct pollfd *outputs = NEW_ARRAY(cache->context->arena, struct pollfd, jobs.count);
    int most = cache->most_jobs ? cache->most_jobs : kgen_cpu_count();
    for (int next = 0, running = 0; next < jobs.count || running > 0;) {
        while (next < jobs.count && running < most) running += start_job(cache, &jobs.items[next++]);
        if (running > 0) running -= serve_jobs(cache, jobs, outputs);
    }
}

/* Steps with one key are run once. `queued` gives the one that stands for them all. */
static void queue_step(Cache *cache, JobList *jobs, Map *queued, Step *step) {
    Arena *arena = cache->context->arena;
    if (map_get_string(queued, step_key(arena, step))) return;
    if (!step->is_never_kept && cache_fetch(cache, step->key)) return;
    map_put_string(arena, queued, step->key, step);
    PUSH(arena, *jobs, {.step = step, .output = -1, .printed = {.arena = arena}});
}

static const char *failure_of(const Map *queued, const Step *step) {
    const Step *twin = map_get_string(queued, step->key);
    return twin ? twin->failure : NULL;
}

bool steps_run(Cache *cache, Step *const *links, int count) {
    Map queued = {0};
    JobList wanted = {0}, compiles = {0}, possible = {0};
    for (int i = 0; i < count; i++) queue_step(cache, &wanted, &queued, links[i]);
    EACH (job, wanted)
        EACH (object, job->step->objects) queue_step(cache, &compiles, &queued, *object);
    run_jobs(cache, compiles);
    EACH (job, wanted) {
        EACH (object, job->step->objects)
            if (!job->step->failure) job->step->failure = failure_of(&queued, *object);
        if (!job->step->failure) PUSH(cache->context->arena, possible, *job);
    }
    run_jobs(cache, possible);
    if (wanted.count) cache_trim(cache);
    bool is_done = true;
    for (int i = 0; i < count; i++) is_done &= !(links[i]->failure = failure_of(&queued, links[i]));
    return is_done;
}
