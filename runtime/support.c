#include "support.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>

bool kgen_fail(KgenError *error, const char *format, ...) {
    if (!error) return false;
    KgenError fresh; /* an argument may be the old message */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
    va_end(arguments);
    *error = fresh;
    return false;
}

void kgen_print_into(char *buffer, size_t bytes, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(buffer, bytes, format, arguments);
    va_end(arguments);
}

double kgen_now(void) {
    return kgen_clock_seconds(CLOCK_MONOTONIC);
}

double kgen_clock_seconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void *must_have(void *memory) {
    if (memory) return memory;
    fputs("libkgen: out of memory\n", stderr);
    abort();
}

void *kgen_allocate(size_t count, size_t bytes) {
    return must_have(calloc(count ? count : 1, bytes));
}

void *kgen_resize(void *items, size_t count, size_t bytes) {
    return must_have(reallocarray(items, count, bytes));
}

char *kgen_format(const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return must_have(length < 0 ? NULL : text);
}

bool kgen_library_load(const char *name, const KgenSymbol *symbols, int count, void *functions, KgenError *error) {
    void *library = dlopen(name, RTLD_NOW);
    if (!library) return kgen_fail(error, "%s", dlerror());
    for (int i = 0; i < count; i++) {
        void *address = dlsym(library, symbols[i].name);
        if (!address) return kgen_fail(error, "%s has no %s", name, symbols[i].name);
        memcpy((char *)functions + symbols[i].offset, &address, sizeof address);
    }
    return true;
}

KgenHash kgen_hash_new(void) {
    return (KgenHash){0x6c62272e07bb0142, 0x62b821756295c58d};
}

/* The prime is 2^88 + 0x13b. The product is taken in halves, since a 32-bit board has no wider type. */
static void hash_bytes(KgenHash *hash, const unsigned char *bytes, size_t count) {
    uint64_t high = hash->high, low = hash->low;
    for (size_t i = 0; i < count; i++) {
        low ^= bytes[i];
        uint64_t carry = ((low >> 32) * 0x13b + ((low & UINT32_MAX) * 0x13b >> 32)) >> 32;
        high = high * 0x13b + carry + (low << 24);
        low *= 0x13b;
    }
    *hash = (KgenHash){high, low};
}

void kgen_hash_add(KgenHash *hash, const void *data, size_t bytes) {
    uint64_t length = bytes;
    hash_bytes(hash, data, bytes);
    hash_bytes(hash, (const unsigned char *)&length, sizeof length);
}

void kgen_hash_text(KgenHash hash, char text[KGEN_HASH_TEXT_BYTES]) {
    snprintf(text, KGEN_HASH_TEXT_BYTES, "%016" PRIx64 "%016" PRIx64, hash.high, hash.low);
}

void kgen_describe_death(int status, KgenError *description) {
    if (WIFSIGNALED(status))
        kgen_fail(description, "crashed (%s)", strsignal(WTERMSIG(status)));
    else
        kgen_fail(description, "exited with status %d", WEXITSTATUS(status));
}

void kgen_become_child(void) {
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGSEGV, SIGBUS, SIGFPE};
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (int i = 0; i < KGEN_COUNT_OF(signals); i++) signal(signals[i], SIG_DFL);
    /* The crash is reported; a core file of gigabytes would only be litter. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
}
