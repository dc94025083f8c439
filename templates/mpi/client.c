/* Passes a module's calls to a program under mpirun. If that fails, this process ends, as if the kernel had crashed. */
#define _GNU_SOURCE
#include "kgen.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

{{>mpi/message.h}}

static FILE *requests, *answers;

static void give_up(const char *what, int error) {
    fprintf(stderr, "%s%s%s\n", what, error ? ": " : "", error ? strerror(error) : "");
    _exit(EXIT_FAILURE);
}

static void become_mpirun(int input, int output) {
    Dl_info module;
    char *server;
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    dup2(input, STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    /* The user has asked for this many ranks, whatever the number of cores. These are for Open MPI 4 and 5. */
    setenv("OMPI_MCA_rmaps_base_oversubscribe", "1", false);
    setenv("PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe", false);
    if (dladdr(&requests, &module) && asprintf(&server, "%s/%s", dirname(strdup(module.dli_fname)), {{server}}) > 0) {
        char *command[] = { {{#command}}{{word}}, {{/command}}server, NULL};
        execvp(command[0], command);
    }
    give_up("cannot start the ranks", errno);
}

static void start_ranks(void) {
    int down[2], up[2];
    pid_t child = pipe2(down, O_CLOEXEC) == 0 && pipe2(up, O_CLOEXEC) == 0 ? fork() : -1;
    if (child < 0) give_up("cannot start the ranks", errno);
    if (child == 0) become_mpirun(down[0], up[1]);
    /* The reading end of `down` stays open, so that a request to ranks that have died raises no SIGPIPE. */
    close(up[1]);
    requests = fdopen(down[1], "w");
    answers = fdopen(up[0], "r");
}

static void ask(int memory) {
    if (!requests) start_ranks();
    fprintf(requests, "/proc/%d/fd/%d\n", (int)getpid(), memory);
    fflush(requests);
    for (char line[1024]; fgets(line, sizeof line, answers); fputs(line, stderr))
        if (strstr(line, ANSWER)) return;
    give_up("the MPI ranks ended before they had answered", 0);
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

int kgen_call_ranks(int kernel, int variant, int threads, const KgenParameter *parameters, int count,
                    const KgenArgument *arguments, double *untimed_seconds) {
    const double start = now();
    const size_t first = sizeof(Message) + (size_t)count * sizeof *arguments;
    size_t bytes = first;
    for (int p = 0; p < count; p++) bytes += arguments[p].bytes;
    int memory = memfd_create("kgen", MFD_CLOEXEC);
    Message *message = memory < 0 || ftruncate(memory, (off_t)bytes) != 0
                           ? MAP_FAILED
                           : mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, memory, 0);
    if (message == MAP_FAILED) give_up("cannot share memory with the ranks", errno);
    *message = (Message){kernel, variant, threads, count};
    for (size_t p = 0, offset = first; p < (size_t)count; offset += arguments[p++].bytes) {
        message->arguments[p] = arguments[p];
        message->arguments[p].data = (void *)offset;
        if (arguments[p].bytes) memcpy((char *)message + offset, arguments[p].buffer, arguments[p].bytes);
    }
    ask(memory);
    for (size_t p = 0, offset = first; p < (size_t)count; offset += arguments[p++].bytes)
        if (arguments[p].bytes && parameters[p].role != KGEN_IN)
            memcpy(arguments[p].buffer, (char *)message + offset, arguments[p].bytes);
    const double seconds = message->seconds;
    munmap(message, bytes);
    close(memory);
    if (untimed_seconds) *untimed_seconds += now() - start - seconds;
    return 0;
}
