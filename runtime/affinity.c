#include "affinity.h"

#include "support.h"

#include <dirent.h>
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Affinity belongs to the process, so this does too. `allowed` is kept because pinning hides it. */
static struct {
    cpu_set_t allowed, chosen;
    bool is_pinned;
} affinity;

static int is_number(const struct dirent *entry) {
    return entry->d_name[0] != '.';
}

/* In order of creation. The caller frees the list. */
static pid_t *thread_ids(int *count) {
    struct dirent **entries = NULL;
    *count = scandir("/proc/self/task", &entries, is_number, versionsort);
    if (*count < 0) *count = 0;
    pid_t *ids = kgen_allocate((size_t)*count, sizeof *ids);
    for (int i = 0; i < *count; i++) {
        ids[i] = (pid_t)strtol(entries[i]->d_name, NULL, 10);
        free(entries[i]);
    }
    free(entries);
    return ids;
}

static cpu_set_t usable_cpus(void) {
    cpu_set_t cpus = affinity.chosen;
    if (!affinity.is_pinned) sched_getaffinity(0, sizeof cpus, &cpus);
    return cpus;
}

int kgen_cpu_count(void) {
    cpu_set_t cpus = usable_cpus();
    return CPU_COUNT(&cpus) ? CPU_COUNT(&cpus) : 1;
}

static bool bind_thread(pid_t thread, const cpu_set_t *cpus, int place) {
    if (CPU_COUNT(cpus) == 0) return false;
    int cpu = -1;
    for (int left = place % CPU_COUNT(cpus); left >= 0; left -= CPU_ISSET(cpu, cpus) != 0) cpu++;
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(cpu, &one);
    return sched_setaffinity(thread, sizeof one, &one) == 0 || errno == ESRCH;
}

void kgen_pin_thread(int place) {
    if (affinity.is_pinned) bind_thread(0, &affinity.chosen, place);
}

static bool parse_cpus(const char *text, cpu_set_t *cpus, KgenError *error) {
    CPU_ZERO(cpus);
    for (const char *at = text;;) {
        char *end = (char *)at;
        long first = *at >= '0' && *at <= '9' ? strtol(at, &end, 10) : -1, last = first;
        if (*end == '-') last = end[1] >= '0' && end[1] <= '9' ? strtol(end + 1, &end, 10) : -1;
        if (first < 0 || last < first || (*end && *end != ','))
            return kgen_fail(error, "'%s' is not a list of CPUs such as 0,2-3", text);
        for (long cpu = first; cpu <= last; cpu++) {
            if (cpu >= CPU_SETSIZE || !CPU_ISSET(cpu, &affinity.allowed))
                return kgen_fail(error, "this process is not allowed to run on CPU %ld", cpu);
            CPU_SET(cpu, cpus);
        }
        if (!*end) return true;
        at = end + 1;
    }
}

int kgen_pin(const char *cpus, KgenError *error) {
    if (!affinity.is_pinned) affinity.allowed = usable_cpus();
    if (!affinity.is_pinned && !cpus) return kgen_cpu_count();
    cpu_set_t chosen = affinity.allowed;
    if (cpus && !parse_cpus(cpus, &chosen, error)) return 0;
    affinity.chosen = chosen;
    affinity.is_pinned = cpus != NULL;
    int count;
    pid_t *ids = thread_ids(&count);
    bool is_bound = count > 0;
    for (int i = 0; i < count && is_bound; i++)
        is_bound = cpus ? bind_thread(ids[i], &chosen, i) : sched_setaffinity(ids[i], sizeof chosen, &chosen) == 0;
    if (!is_bound) kgen_fail(error, "cannot pin the threads: %s", strerror(errno));
    free(ids);
    return is_bound ? CPU_COUNT(&chosen) : 0;
}

double kgen_others_seconds(void) {
    double seconds = -1;
    for (int wait = 0; wait < 25; wait++) {
        double before = seconds;
        nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
        seconds = kgen_clock_seconds(CLOCK_PROCESS_CPUTIME_ID) - kgen_clock_seconds(CLOCK_THREAD_CPUTIME_ID);
        if (seconds - before < KGEN_RESTING_SECONDS) break;
    }
    return seconds;
}

typedef struct {
    pthread_t handle;
    bool is_started;
    int index;
    const cpu_set_t *cpus;
    void (*work)(int thread, void *data);
    void *data;
} Thread;

static void *run_thread(void *data) {
    Thread *thread = data;
    bind_thread(0, thread->cpus, thread->index);
    thread->work(thread->index, thread->data);
    return NULL;
}

void kgen_on_threads(int count, void (*work)(int thread, void *data), void *data) {
    cpu_set_t cpus = usable_cpus();
    Thread *threads = kgen_allocate((size_t)count, sizeof *threads);
    for (int i = 0; i < count; i++) {
        threads[i] = (Thread){.index = i, .cpus = &cpus, .work = work, .data = data};
        threads[i].is_started = pthread_create(&threads[i].handle, NULL, run_thread, &threads[i]) == 0;
    }
    for (int i = 0; i < count; i++) {
        if (threads[i].is_started)
            pthread_join(threads[i].handle, NULL);
        else
            work(i, data);
    }
    free(threads);
}
