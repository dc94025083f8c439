/* A libFuzzer target for the .npy reader. The first byte chooses the array that the rest is read into. */
#include "kgen.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const struct {
        int rank;
        int64_t extent[2], stride[2], span;
    } shapes[] = {
        {0, {0}, {0}, 1}, {1, {3}, {1}, 3}, {1, {0}, {1}, 0}, {2, {2, 3}, {3, 1}, 6}, {2, {2, 3}, {1, 4}, 10}};
    if (!size) return 0;
    KgenType type = (KgenType)(KGEN_BOOL + data[0] % KGEN_F64);
    int shape = data[0] / KGEN_F64 % (int)(sizeof shapes / sizeof *shapes);
    KgenArgument array = {.extent = {shapes[shape].extent[0], shapes[shape].extent[1]},
                          .stride = {shapes[shape].stride[0], shapes[shape].stride[1]},
                          .bytes = (size_t)shapes[shape].span * kgen_type_bytes(type)};
    int file = memfd_create("input", 0);
    if (file < 0 || write(file, data + 1, size - 1) != (ssize_t)size - 1) abort();
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", file);
    array.data = malloc(array.bytes);
    kgen_npy_read(path, &(KgenParameter){"x", KGEN_IN, type, shapes[shape].rank, 0, false}, &array, &(KgenError){0});
    free(array.data);
    close(file);
    return 0;
}
