#include "drive/isolate.h"

#include "base/text.h"
#include "support.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { REPLY, MESSAGES, CHANNEL_COUNT };
enum { MOST_MESSAGE_BYTES = 1 << 20 };
static const double LONGEST_WAIT_SECONDS = 0.25;

/* Shared with the child, because Fortran's `error stop` and other libraries exit with statuses of their own. */
typedef struct {
    bool has_returned;
    int status;
} Ending;

static _Noreturn void be_child(IsolatedFunction *function, void *data, int pipes[CHANNEL_COUNT][2], Ending *ending) {
    kgen_become_child();
    dup2(pipes[MESSAGES][1], STDOUT_FILENO);
    dup2(pipes[MESSAGES][1], STDERR_FILENO);
    int status = function(data, fdopen(pipes[REPLY][1], "w"));
    fflush(NULL);
    *ending = (Ending){true, status};
    _exit(0);
}

typedef struct {
    IsolatedListener *listen;
    void *data;
    double limit_seconds;
} Hearing;

/* Reads until the child closes both channels. False if the limit comes first. */
static bool listen_to(struct pollfd channels[CHANNEL_COUNT], Text texts[CHANNEL_COUNT], const Hearing *hearing) {
    for (double silence = 0; channels[REPLY].fd >= 0 || channels[MESSAGES].fd >= 0;) {
        double left = hearing->limit_seconds > 0 ? hearing->limit_seconds - silence : INFINITY;
        if (left <= 0) return false;
        double start = kgen_now(), wait = fmin(left, LONGEST_WAIT_SECONDS);
        int ready = poll(channels, CHANNEL_COUNT, (int)ceil(1000 * wait));
        /* Any more was spent suspended, as by Ctrl-Z, and so was the child. */
        silence += fmin(kgen_now() - start, wait);
        if (ready <= 0) continue;
        for (int i = 0; i < CHANNEL_COUNT; i++) {
            if (!channels[i].revents) continue;
            char bytes[1 << 16];
            ssize_t count = read(channels[i].fd, bytes, sizeof bytes);
            if (count <= 0)
                channels[i].fd = -1;
            else if (i == REPLY || texts[i].length < MOST_MESSAGE_BYTES)
                text_append_bytes(&texts[i], bytes, (size_t)count);
            if (i == REPLY && count > 0 && hearing->listen)
                hearing->listen(hearing->data, texts[i].data, texts[i].length);
            if (i == REPLY) silence = 0;
        }
    }
    return true;
}

struct Isolation {
    Arena *arena;
    pid_t child;
    int pipes[CHANNEL_COUNT][2];
    Ending *ending;
    const char *failure; /* to start */
};

static Isolated watch(const Isolation *isolation, const Hearing *hearing) {
    struct pollfd channels[] = {{isolation->pipes[REPLY][0], POLLIN, 0}, {isolation->pipes[MESSAGES][0], POLLIN, 0}};
    Text texts[] = {{.arena = isolation->arena}, {.arena = isolation->arena}};
    bool is_in_time = listen_to(channels, texts, hearing);
    if (!is_in_time) kill(isolation->child, SIGKILL);
    int status = 0;
    waitpid(isolation->child, &status, 0);
    KgenError death;
    kgen_describe_death(status, &death);
    if (!is_in_time) kgen_fail(&death, "did not end within %.3g s", hearing->limit_seconds);
    const Ending *ending = isolation->ending;
    return (Isolated){ending->has_returned ? NULL : arena_printf(isolation->arena, "%s", death.message),
                      ending->has_returned ? ending->status : status,
                      text_string(&texts[REPLY]),
                      texts[REPLY].length,
                      text_string(&texts[MESSAGES]),
                      !is_in_time};
}

Isolation *isolate_start(Context *context, IsolatedFunction *function, void *data) {
    Isolation *isolation = NEW(context->arena, Isolation);
    *isolation = (Isolation){.arena = context->arena, .pipes = {{-1, -1}, {-1, -1}}};
    isolation->ending = mmap(NULL, sizeof(Ending), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    bool is_ready = isolation->ending != MAP_FAILED && pipe2(isolation->pipes[REPLY], O_CLOEXEC) == 0 &&
                    pipe2(isolation->pipes[MESSAGES], O_CLOEXEC) == 0;
    fflush(NULL);
    isolation->child = is_ready ? fork() : -1;
    if (isolation->child == 0) be_child(function, data, isolation->pipes, isolation->ending);
    if (isolation->child < 0) isolation->failure = arena_printf(context->arena, "could not be started (%m)");
    for (int i = 0; i < CHANNEL_COUNT; i++) close(isolation->pipes[i][1]);
    return isolation;
}

static Isolated finish(Isolation *isolation, const Hearing *hearing) {
    Isolated outcome = {.failure = isolation->failure, .status = -1, .reply = "", .messages = ""};
    if (isolation->child > 0) outcome = watch(isolation, hearing);
    for (int i = 0; i < CHANNEL_COUNT; i++) close(isolation->pipes[i][0]);
    if (isolation->ending != MAP_FAILED) munmap(isolation->ending, sizeof(Ending));
    return outcome;
}

Isolated isolate_finish(Isolation *isolation) {
    return finish(isolation, &(Hearing){0});
}

Isolated isolate_listen(Context *context, IsolatedFunction *function, IsolatedListener *listen, void *data,
                        double limit_seconds) {
    return finish(isolate_start(context, function, data), &(Hearing){listen, data, limit_seconds});
}

Isolated isolate_run(Context *context, IsolatedFunction *function, void *data, double limit_seconds) {
    return isolate_listen(context, function, NULL, data, limit_seconds);
}

static int become_command(void *words, FILE *reply) {
    char *const *command = words;
    dup2(fileno(reply), STDOUT_FILENO);
    execvp(command[0], command);
    fprintf(stderr, "cannot run %s: %s\n", command[0], strerror(errno));
    _exit(127);
}

Isolated isolate_command(Context *context, StringList command) {
    const char **words = NEW_ARRAY(context->arena, const char *, command.count + 1);
    memcpy(words, command.items, (size_t)command.count * sizeof *words);
    Isolated outcome = isolate_run(context, become_command, words, 0);
    if (outcome.status == 0) outcome.failure = NULL;
    return outcome;
}
