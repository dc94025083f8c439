#include "check/recording.h"

#include "base/text.h"
#include "value.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A label is any text, and must come out as one harmless name that no other label has. */
const char *recording_folder(Arena *arena, const char *root, const char *kernel, const char *label) {
    Text text = {.arena = arena};
    text_printf(&text, "%s/%s%s", root, kernel, !label ? "" : *label ? "/" : "/default");
    bool is_reserved = label && strcmp(label, "default") == 0;
    for (const char *at = label; at && *at; at++) {
        unsigned char byte = (unsigned char)*at;
        bool is_plain = isalnum(byte) || byte == '_' || byte == '-' || (byte == '.' && at != label);
        text_printf(&text, is_plain && !(is_reserved && at == label) ? "%c" : "%%%02X", byte);
    }
    return text_string(&text);
}

StringList recording_cases(Arena *arena, const char *folder) {
    StringList names = {0};
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, alphasort);
    for (int k = 0; k < count; k++) {
        const char *name = entries[k]->d_name;
        if (*name != '.' && access(arena_printf(arena, "%s/%s/.", folder, name), F_OK) == 0)
            PUSH(arena, names, arena_printf(arena, "%s", name));
        free(entries[k]);
    }
    free((void *)entries);
    return names;
}

static KgenArgument as_array(const KgenParameter *parameter, void *element) {
    return (KgenArgument){.bytes = kgen_type_bytes(parameter->type), .data = element};
}

bool recording_write(Arena *arena, const char *folder, const Arrays *inputs, const Arrays *outputs, KgenError *error) {
    bool is_written = kgen_make_folder(folder, error);
    for (int k = 0; k < inputs->count && is_written; k++) {
        const KgenParameter *parameter = &inputs->parameters[k];
        KgenArgument input = inputs->arguments[k];
        if (parameter->type == KGEN_VOID) continue;
        if (parameter->role == KGEN_BY_VALUE) {
            input = as_array(parameter, NEW(arena, KgenValue));
            kgen_value_store(parameter->type, input.data, inputs->arguments[k].value);
        }
        const char *stem = arena_printf(arena, "%s/%s", folder, parameter->name);
        if (parameter->role != KGEN_OUT)
            is_written = kgen_npy_write(arena_printf(arena, "%s.in.npy", stem), parameter, &input, error);
        if (is_written && parameter_is_output(parameter))
            is_written =
                kgen_npy_write(arena_printf(arena, "%s.out.npy", stem), parameter, &outputs->arguments[k], error);
    }
    return is_written;
}

/* Only the elements are taken: the gaps of a strided array keep their poison. */
static void copy_elements(const KgenParameter *parameter, const KgenArgument *array, const char *bytes) {
    KgenRows rows = kgen_rows_of(parameter, array);
    for (int64_t row = 0; row < rows.count; row++) {
        char *element = kgen_row_start(&rows, row);
        for (int64_t k = 0; k < rows.length; k++, element += rows.step_bytes)
            memcpy(element, bytes + (element - (char *)array->data), rows.element_bytes);
    }
}

/* A caller's matrix usually has the gap after its last row too. */
static size_t padded_bytes(const KgenParameter *parameter, const KgenArgument *array) {
    size_t most = array->bytes;
    for (int k = 0; k < parameter->rank && array->bytes; k++) {
        size_t bytes = (size_t)(array->extent[k] * array->stride[k]) * kgen_type_bytes(parameter->type);
        if (bytes > most) most = bytes;
    }
    return most;
}

static bool read_raw(const char *path, const KgenParameter *parameter, const KgenArgument *array, KgenError *error) {
    struct stat status;
    if (stat(path, &status) != 0) return kgen_fail(error, "cannot read %s.npy or %s: %s", path, path, strerror(errno));
    size_t size = (size_t)status.st_size;
    if (size != array->bytes && size != padded_bytes(parameter, array))
        return kgen_fail(error, "%s has %zu bytes, but %s, of type %s, takes %zu", path, size, parameter->name,
                         kgen_type_name(parameter->type), array->bytes);
    FILE *stream = fopen(path, "re");
    char *bytes = kgen_allocate(size + 1, 1);
    bool is_read = stream && fread(bytes, 1, size, stream) == size;
    if (is_read) copy_elements(parameter, array, bytes);
    if (!is_read) kgen_fail(error, "cannot read %s: %s", path, strerror(errno));
    if (stream) fclose(stream);
    free(bytes);
    return is_read;
}

static bool read_array(Arena *arena, const char *folder, const char *side, const KgenParameter *parameter,
                       const KgenArgument *array, KgenError *error) {
    const char *raw = arena_printf(arena, "%s/%s.%s", folder, parameter->name, side);
    const char *npy = arena_printf(arena, "%s.npy", raw);
    if (access(npy, F_OK) == 0) return kgen_npy_read(npy, parameter, array, error);
    return (strcmp(parameter->name, "return") == 0 && access(raw, F_OK) != 0) || read_raw(raw, parameter, array, error);
}

bool recording_read_scalars(Arena *arena, const char *folder, const KgenKernel *kernel, StringList *settings,
                            KgenError *error) {
    for (const KgenParameter *parameter = kernel->parameters; parameter < kernel->parameters + kernel->parameter_count;
         parameter++) {
        if (parameter->role != KGEN_BY_VALUE) continue;
        KgenArgument scalar = as_array(parameter, NEW(arena, KgenValue));
        if (!read_array(arena, folder, "in", parameter, &scalar, error)) return false;
        char text[KGEN_VALUE_TEXT_BYTES];
        kgen_value_text(parameter->type, kgen_value_load(parameter->type, scalar.data), text);
        PUSH(arena, *settings, arena_printf(arena, "%s=%s", parameter->name, text));
    }
    return true;
}

bool recording_read_inputs(Arena *arena, const char *folder, const Arrays *inputs, KgenError *error) {
    for (int k = 0; k < inputs->count; k++) {
        const KgenParameter *parameter = &inputs->parameters[k];
        bool is_input = parameter->role == KGEN_IN || parameter->role == KGEN_INOUT;
        if (is_input && !read_array(arena, folder, "in", parameter, &inputs->arguments[k], error)) return false;
    }
    return true;
}

bool recording_read_outputs(Arena *arena, const char *folder, const Arrays *outputs, KgenError *error) {
    for (int k = 0; k < outputs->count; k++) {
        const KgenParameter *parameter = &outputs->parameters[k];
        if (parameter_is_output(parameter) &&
            !read_array(arena, folder, "out", parameter, &outputs->arguments[k], error))
            return false;
    }
    return true;
}
