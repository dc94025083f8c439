#include "check/arrays.h"

#include "value.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* A whole number of pages on any machine. */
enum { FENCE_BYTES = 1 << 16 };

bool parameter_is_output(const KgenParameter *parameter) {
    return parameter->role == KGEN_OUT || parameter->role == KGEN_INOUT;
}

static int poison_of(KgenType type, bool is_other) {
    return (kgen_type_kind(type) == 'f') == is_other ? POISON_OTHER : POISON_NAN;
}

static bool is_all(const char *start, size_t bytes, int poison) {
    return !bytes || ((unsigned char)*start == poison && memcmp(start, start + 1, bytes - 1) == 0);
}

bool element_is_poison(KgenType type, const void *element) {
    return is_all(element, kgen_type_bytes(type), poison_of(type, false));
}

static bool fence(Fenced *fenced, size_t bytes) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE), inside = (bytes + page - 1) / page * page;
    char *memory = mmap(NULL, inside + 2UL * FENCE_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) return false;
    *fenced = (Fenced){memory + FENCE_BYTES, inside};
    madvise(fenced->start, inside, MADV_HUGEPAGE);
    return mprotect(fenced->start, inside, PROT_READ | PROT_WRITE) == 0;
}

bool arrays_new(Arena *arena, const KgenCall *call, Arrays *arrays) {
    const KgenKernel *kernel = call->kernel;
    int last = kernel->parameter_count, count = last + 1;
    *arrays = (Arrays){count, NEW_ARRAY(arena, KgenParameter, count), NEW_ARRAY(arena, KgenArgument, count),
                       NEW_ARRAY(arena, Fenced, count)};
    arrays->parameters[last] =
        (KgenParameter){"return", kernel->result ? KGEN_OUT : KGEN_BY_VALUE, kernel->result, 0, 0, false};
    arrays->arguments[last].bytes = kernel->result ? kgen_type_bytes(kernel->result) : 0;
    for (int k = 0; k < count; k++) {
        if (k < last) arrays->parameters[k] = kernel->parameters[k], arrays->arguments[k] = call->arguments[k];
        if (arrays->parameters[k].role == KGEN_BY_VALUE) continue;
        if (!fence(&arrays->memory[k], arrays->arguments[k].bytes)) return false;
        arrays->arguments[k].data = arrays->memory[k].start;
    }
    return true;
}

void arrays_free(Arrays *arrays) {
    for (int k = 0; k < arrays->count; k++)
        if (arrays->memory[k].start)
            munmap(arrays->memory[k].start - FENCE_BYTES, arrays->memory[k].bytes + 2UL * FENCE_BYTES);
    arrays->count = 0;
}

void arrays_reset(Arrays *arrays, const Arrays *inputs, bool ends_at_fence, bool has_other_poison) {
    for (int k = 0; k < arrays->count; k++) {
        const KgenParameter *parameter = &arrays->parameters[k];
        KgenArgument *array = &arrays->arguments[k];
        if (parameter->role == KGEN_BY_VALUE) continue;
        Fenced memory = arrays->memory[k];
        size_t alignment = parameter->alignment ? (size_t)parameter->alignment : 1;
        size_t before = ends_at_fence ? (memory.bytes - array->bytes) / alignment * alignment : 0;
        bool is_copied = inputs && parameter->role != KGEN_OUT;
        size_t after = before + (is_copied ? array->bytes : 0);
        int poison = poison_of(parameter->type, has_other_poison);
        array->data = memory.start + before;
        memset(memory.start, poison, before);
        memset(memory.start + after, poison, memory.bytes - after);
        if (is_copied) memcpy(array->data, inputs->arguments[k].data, array->bytes);
    }
}

void arrays_lend(const Arrays *arrays, KgenCall *call) {
    for (int k = 0; k < arrays->count - 1; k++) call->arguments[k].data = arrays->arguments[k].data;
}

/* The gaps of an array with a leading dimension: each run of elements is as long as the dimension of stride 1. */
static bool are_gaps_intact(const KgenParameter *parameter, const KgenArgument *array, int poison) {
    if (parameter->rank < 2 || !array->bytes) return true;
    int last = parameter->rank - 1;
    bool is_row_major = array->stride[last] == 1 && (array->stride[0] != 1 || array->extent[0] == 1);
    size_t element = kgen_type_bytes(parameter->type), run = element * (size_t)array->extent[is_row_major ? last : 0];
    size_t period = element * (size_t)array->stride[is_row_major ? last - 1 : 1];
    for (size_t at = run; period > run && at < array->bytes; at += period)
        if (!is_all((const char *)array->data + at, period - run, poison)) return false;
    return true;
}

static const char *damage_to(const Arrays *arrays, const Arrays *inputs, int k, bool has_other_poison) {
    const KgenParameter *parameter = &arrays->parameters[k];
    const KgenArgument *array = &arrays->arguments[k];
    Fenced memory = arrays->memory[k];
    int poison = poison_of(parameter->type, has_other_poison);
    size_t before = (size_t)((char *)array->data - memory.start), end = before + array->bytes;
    if (!is_all(memory.start, before, poison)) return "before the start of";
    if (!is_all(memory.start + end, memory.bytes - end, poison)) return "past the end of";
    if (parameter->role == KGEN_IN)
        return memcmp(array->data, inputs->arguments[k].data, array->bytes) ? "into the input" : NULL;
    int in_gaps = parameter->role == KGEN_OUT ? poison : poison_of(parameter->type, false);
    return are_gaps_intact(parameter, array, in_gaps) ? NULL : "into the gaps of";
}

const char *arrays_find_damage(Arena *arena, const Arrays *arrays, const Arrays *inputs, bool has_other_poison) {
    for (int k = 0; k < arrays->count; k++) {
        if (arrays->parameters[k].role == KGEN_BY_VALUE) continue;
        const char *where = damage_to(arrays, inputs, k, has_other_poison);
        if (where) return arena_printf(arena, "it wrote %s %s", where, arrays->parameters[k].name);
    }
    return NULL;
}
