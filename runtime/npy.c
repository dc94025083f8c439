/* NumPy's .npy format: a magic string, a version, the length of a header that is a Python dict, and the elements. */
#include "value.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char magic[] = "\x93NUMPY";
enum { MAGIC_BYTES = sizeof magic - 1, LONGEST_HEADER = 10000, SHAPE_TEXT_BYTES = 24 * KGEN_MAX_RANK };

typedef struct {
    char order, kind; /* of a type such as "<f4" */
    size_t bytes;
    bool is_fortran_order;
    int rank;
    int64_t extent[KGEN_MAX_RANK];
} Header;

static char stored_kind(const KgenParameter *parameter) {
    return parameter->is_f16 ? 'f' : kgen_type_kind(parameter->type);
}

static char native_order(void) {
    return __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>';
}

static void shape_text(int rank, const int64_t *extent, char text[SHAPE_TEXT_BYTES]) {
    text += sprintf(text, "(");
    for (int d = 0; d < rank; d++) text += sprintf(text, "%s%" PRId64, d ? ", " : "", extent[d]);
    sprintf(text, rank == 1 ? ",)" : ")");
}

/* The text after `'key':`, or "". */
static const char *value_of(const char *dict, const char *key) {
    const char *at = strstr(dict, key);
    if (!at || !(at = strchr(at, ':'))) return "";
    return at + 1 + strspn(at + 1, " ");
}

static bool parse_shape(const char *at, Header *header) {
    if (*at++ != '(') return false;
    for (at += strspn(at, " "); *at != ')'; at += strspn(at, ", L")) {
        char *end;
        if (header->rank == KGEN_MAX_RANK) return false;
        header->extent[header->rank++] = strtoll(at, &end, 10);
        if (end == at) return false;
        at = end;
    }
    return true;
}

static bool parse_dict(const char *dict, Header *header) {
    const char *type = value_of(dict, "descr"), *order = value_of(dict, "fortran_order");
    if (strlen(type) < 5 || !strchr("'\"", type[0]) || !strchr("<>|=", type[1])) return false;
    *header = (Header){.order = type[1], .kind = type[2], .bytes = strtoul(type + 3, NULL, 10)};
    header->is_fortran_order = strncmp(order, "True", 4) == 0;
    if (!header->is_fortran_order && strncmp(order, "False", 5) != 0) return false;
    return parse_shape(value_of(dict, "shape"), header);
}

static bool read_header(FILE *stream, Header *header) {
    unsigned char start[MAGIC_BYTES + 2], size[4] = {0};
    if (fread(start, sizeof start, 1, stream) != 1 || memcmp(start, magic, MAGIC_BYTES) != 0) return false;
    int version = start[MAGIC_BYTES];
    if (version < 1 || version > 3 || fread(size, version == 1 ? 2 : 4, 1, stream) != 1) return false;
    size_t length = size[0] + 256U * size[1];
    char dict[LONGEST_HEADER + 1] = "";
    if (size[2] || size[3] || length > LONGEST_HEADER || fread(dict, length, 1, stream) != 1) return false;
    return parse_dict(dict, header);
}

static bool header_fits(const Header *header, const char *path, const KgenParameter *parameter,
                        const KgenArgument *array, KgenError *error) {
    KgenType type = parameter->type;
    if (header->kind != stored_kind(parameter) || header->bytes != kgen_type_bytes(type))
        return kgen_fail(error, "%s holds elements of type %c%zu, but %s is %s, which NumPy calls %c%zu", path,
                         header->kind, header->bytes, parameter->name, parameter->is_f16 ? "f16" : kgen_type_name(type),
                         stored_kind(parameter), kgen_type_bytes(type));
    char found[SHAPE_TEXT_BYTES], wanted[SHAPE_TEXT_BYTES];
    shape_text(header->rank, header->extent, found);
    shape_text(parameter->rank, array->extent, wanted);
    if (strcmp(found, wanted) == 0) return true;
    return kgen_fail(error, "%s has the shape %s, but %s has the shape %s", path, found, parameter->name, wanted);
}

static KgenArgument transposed(const KgenArgument *array, int rank) {
    KgenArgument result = *array;
    for (int d = 0; d < rank; d++) {
        result.extent[d] = array->extent[rank - 1 - d];
        result.stride[d] = array->stride[rank - 1 - d];
    }
    return result;
}

static bool transfer(FILE *stream, const KgenRows *rows, bool is_reading) {
    bool is_dense = rows->step_bytes == rows->element_bytes;
    size_t run = is_dense ? (size_t)rows->length : 1, bytes = rows->element_bytes;
    for (int64_t row = 0; row < rows->count; row++) {
        char *at = kgen_row_start(rows, row);
        for (size_t i = 0; i < (size_t)rows->length; i += run) {
            char *element = at + i * rows->step_bytes;
            if ((is_reading ? fread(element, bytes, run, stream) : fwrite(element, bytes, run, stream)) != run)
                return false;
        }
    }
    return true;
}

/* Swaps the bytes of each element, or, for a bool, makes it 0 or 1. */
static void make_native(const KgenRows *rows, bool is_bool) {
    for (int64_t row = 0; row < rows->count; row++) {
        char *start = kgen_row_start(rows, row);
        for (size_t i = 0; i < (size_t)rows->length; i++) {
            char *low = start + i * rows->step_bytes, *high = low + rows->element_bytes - 1;
            if (is_bool) *low = *low != 0;
            for (; low < high; low++, high--) {
                char byte = *low;
                *low = *high;
                *high = byte;
            }
        }
    }
}

static bool read_stream(FILE *stream, const char *path, const KgenParameter *parameter, const KgenArgument *array,
                        KgenError *error) {
    Header header;
    if (!read_header(stream, &header)) return kgen_fail(error, "%s is not a .npy file of plain numbers", path);
    if (!header_fits(&header, path, parameter, array, error)) return false;
    KgenArgument ordered = header.is_fortran_order ? transposed(array, parameter->rank) : *array;
    KgenRows rows = kgen_rows_of(parameter, &ordered);
    if (!transfer(stream, &rows, true)) return kgen_fail(error, "%s is cut short", path);
    if (fgetc(stream) != EOF) return kgen_fail(error, "%s is longer than its header says", path);
    bool is_foreign = strchr("<>", header.order) && header.order != native_order();
    if (is_foreign || header.kind == 'b') make_native(&rows, header.kind == 'b');
    return true;
}

bool kgen_npy_read(const char *path, const KgenParameter *parameter, const KgenArgument *array, KgenError *error) {
    FILE *stream = fopen(path, "re");
    if (!stream) return kgen_fail(error, "cannot read %s: %s", path, strerror(errno));
    bool is_read = read_stream(stream, path, parameter, array, error);
    fclose(stream);
    return is_read;
}

bool kgen_npy_write(const char *path, const KgenParameter *parameter, const KgenArgument *array, KgenError *error) {
    KgenOutput output;
    if (!kgen_output_open(&output, path, error)) return false;
    char shape[SHAPE_TEXT_BYTES];
    shape_text(parameter->rank, array->extent, shape);
    size_t bytes = kgen_type_bytes(parameter->type);
    char *dict = kgen_format("{'descr': '%c%c%zu', 'fortran_order': False, 'shape': %s, }",
                             bytes == 1 ? '|' : native_order(), stored_kind(parameter), bytes, shape);
    /* The elements start at a multiple of 64. */
    int prefix = MAGIC_BYTES + 4, length = (prefix + (int)strlen(dict) + 64) / 64 * 64 - prefix;
    fprintf(output.stream, "%s%c%c%c%c%-*s\n", magic, 1, 0, length % 256, length / 256, length - 1, dict);
    free(dict);
    KgenRows rows = kgen_rows_of(parameter, array);
    transfer(output.stream, &rows, false);
    return kgen_output_close(&output, error);
}
