#include "drive/scratch.h"

#include "base/arena.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define PREFIX "kgenc-scratch-"
enum { REMOVAL_TRIES = 8, SETTLING_SECONDS = 60 };

/* A signal handler can reach nothing else. */
static struct {
    char path[PATH_MAX];
    pid_t owner;
} scratch;

static void remove_tree(int parent, const char *name);

/* With system calls alone, so that a signal handler may use it. */
static void remove_children(int folder) {
    _Alignas(struct dirent64) char entries[4096];
    lseek(folder, 0, SEEK_SET);
    for (ssize_t bytes; (bytes = getdents64(folder, entries, sizeof entries)) > 0;) {
        for (char *at = entries; at < entries + bytes; at += ((struct dirent64 *)at)->d_reclen) {
            const char *child = at + offsetof(struct dirent64, d_name);
            if (strcmp(child, ".") != 0 && strcmp(child, "..") != 0) remove_tree(folder, child);
        }
    }
}

/* A dying compiler may still add a file: hence the tries. */
static void remove_tree(int parent, const char *name) {
    if (unlinkat(parent, name, 0) == 0) return;
    int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder < 0) return;
    for (int try = 0; try < REMOVAL_TRIES && unlinkat(parent, name, AT_REMOVEDIR) != 0; try++) remove_children(folder);
    close(folder);
}

static void remove_scratch(void) {
    if (getpid() == scratch.owner) remove_tree(AT_FDCWD, scratch.path);
}

static void die_tidily(int number) {
    remove_scratch();
    signal(number, SIG_DFL);
    raise(number);
}

static void catch_signals(void) {
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGQUIT};
    for (int i = 0; i < COUNT_OF(numbers); i++) {
        struct sigaction action;
        sigaction(numbers[i], NULL, &action);
        if (action.sa_handler == SIG_DFL) sigaction(numbers[i], &(struct sigaction){.sa_handler = die_tidily}, NULL);
    }
}

const char *scratch_folder(const char *parent) {
    if (scratch.owner) return scratch.path;
    snprintf(scratch.path, sizeof scratch.path, "%s/" PREFIX "XXXXXX", parent);
    catch_signals();
    if (!mkdtemp(scratch.path)) return NULL;
    scratch.owner = getpid();
    atexit(remove_scratch);
    /* The lock is held for life, and tells others that the folder is in use. */
    flock(open(scratch.path, O_RDONLY | O_DIRECTORY | O_CLOEXEC), LOCK_SH);
    return scratch.path;
}

void scratch_remove(const char *path) {
    remove_tree(AT_FDCWD, path);
}

static bool is_abandoned(int parent, const char *name) {
    struct stat status;
    int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder < 0) return false;
    bool is_settled = fstat(folder, &status) == 0 && time(NULL) - status.st_mtime > SETTLING_SECONDS;
    bool is_free = is_settled && flock(folder, LOCK_EX | LOCK_NB) == 0;
    close(folder);
    return is_free;
}

void scratch_sweep(const char *parent) {
    DIR *folder = opendir(parent);
    if (!folder) return;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (strncmp(entry->d_name, PREFIX, strlen(PREFIX)) == 0 && is_abandoned(dirfd(folder), entry->d_name))
            remove_tree(dirfd(folder), entry->d_name);
    closedir(folder);
}
