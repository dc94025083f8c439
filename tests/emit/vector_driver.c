/* vector_driver LIBRARY RECORDS: runs each case of vector_cases on arrays that end at an unmapped page. */
#include "vector_record.h"

#include <dlfcn.h>
#include <math.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ROOM = 1 << 16, MOST_REPORTS = 40 };

typedef void Case(void *, void *, void *, void *, void *, void *, int64_t);

static CaseRecord record;

static void report_crash(int number) {
    (void)!write(STDOUT_FILENO, record.description, strlen(record.description));
    (void)!write(STDOUT_FILENO, ": crashed\n", 10);
    _exit(128 + number);
}

static char *guarded_end(void) {
    char *start = mmap(NULL, 2 * ROOM, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED || mprotect(start, ROOM, PROT_READ | PROT_WRITE)) abort();
    return start + ROOM;
}

static double number_at(const char *array, int k) {
    return record.element_bytes == 4 ? ((const float *)array)[k] : ((const double *)array)[k];
}

static bool agrees(const char *actual, const char *expected, int k, double tolerance) {
    if (!memcmp(actual + k * record.element_bytes, expected + k * record.element_bytes, record.element_bytes))
        return true;
    if (!record.is_float) return false;
    double a = number_at(actual, k), b = number_at(expected, k);
    if (a == b) return record.ignores_sign_of_zero;
    return (isnan(a) && isnan(b)) || fabs(a - b) <= tolerance || isinf(tolerance);
}

static void read_exactly(FILE *file, void *data, size_t bytes) {
    if (fread(data, 1, bytes, file) != bytes) abort();
}

static bool run_case(void *library, FILE *file, char **ends) {
    static double expected[ROOM / sizeof(double)], tolerances[ROOM];
    char *arrays[ARRAY_COUNT];
    for (int k = 0; k < ARRAY_COUNT; k++) read_exactly(file, arrays[k] = ends[k] - record.bytes[k], record.bytes[k]);
    int bytes = record.bytes[ARRAY_COUNT - 1], size = record.element_bytes;
    read_exactly(file, expected, bytes);
    read_exactly(file, tolerances, bytes / size * sizeof(double));
    Case *function = (Case *)dlsym(library, record.function);
    function(arrays[0], arrays[1], arrays[2], arrays[3], arrays[4], arrays[5], record.scalar_argument);
    for (int k = 0; k < bytes / size; k++) {
        if (agrees(arrays[5], (char *)expected, k, tolerances[k])) continue;
        unsigned long long got = 0, wanted = 0;
        memcpy(&got, arrays[5] + k * size, size);
        memcpy(&wanted, (char *)expected + k * size, size);
        printf("%s, %s: element %d is %#llx, not %#llx\n", record.function, record.description, k, got, wanted);
        return false;
    }
    return true;
}

int main(int argc, char **argv) {
    void *library = argc == 3 ? dlopen(argv[1], RTLD_NOW) : NULL;
    FILE *file = library ? fopen(argv[2], "rb") : NULL;
    if (!file) return EXIT_FAILURE;
    setvbuf(stdout, NULL, _IOLBF, 0);
    signal(SIGSEGV, report_crash);
    signal(SIGFPE, report_crash);
    char *ends[ARRAY_COUNT];
    for (int k = 0; k < ARRAY_COUNT; k++) ends[k] = guarded_end();
    int count = 0, failures = 0;
    for (; failures < MOST_REPORTS && fread(&record, sizeof record, 1, file) == 1; count++)
        failures += !run_case(library, file, ends);
    printf("%d cases, %d wrong\n", count, failures);
    fclose(file);
    return count && !failures ? EXIT_SUCCESS : EXIT_FAILURE;
}
