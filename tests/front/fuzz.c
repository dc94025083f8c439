/* A libFuzzer target for the parser and the checker, which verifies the IR that it makes. See scripts/fuzz. */
#include "front/front.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const Machine machine = {.target = "c", .isa = "avx2", .natural_bytes = 32};
    /* These would read files that are not part of the input. */
    if (memmem(data, size, "import", strlen("import")) || memmem(data, size, "\"/", 2)) return -1;
    Context *context = context_new();
    const Ast *ast = front_parse_text(context, "fuzz.kdl", (const char *)data, size);
    bool is_accepted = ast && front_check(context, ast, &machine);
    INVARIANT(is_accepted == (context->diagnostics.error_count == 0));
    FILE *nowhere = fopen("/dev/null", "w");
    diagnostics_print(context, nowhere);
    fclose(nowhere);
    context_free(context);
    return 0;
}

typedef struct {
    const uint8_t *start;
    size_t length;
} Span;

static bool is_in_word(uint8_t byte) {
    return isalnum(byte) || byte == '_';
}

/* The first word from `at` on, with the call or the subscripts after it if `is_whole`. */
static Span term_from(const uint8_t *data, size_t size, size_t at, bool is_whole) {
    while (at < size && (!is_in_word(data[at]) || (at > 0 && is_in_word(data[at - 1])))) at++;
    size_t end = at;
    for (int depth = 0; end < size; end++) {
        bool opens = is_whole && (data[end] == '(' || data[end] == '[');
        if (!depth && !opens && !is_in_word(data[end])) break;
        depth += opens - (data[end] == ')' || data[end] == ']');
    }
    return (Span){data + at, end - at};
}

/* Changed bytes seldom get past the parser, so most changes put one term in the place of another. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
    static const char *const terms[] = {
        "0",     "1",      "-1",      "0.5",    "64",     "(1 << 63)", "0x7fffffffffffffff",
        "inf",   "true",   "u8",      "u64",    "f16",    "bool",      "f32x4",
        "i64x2", "[1, 2]", "iota(4)", "forall", "(0..2)", "[[1], [2]]"};
    if (size == 0 || rand_r(&seed) % 8 == 0) return LLVMFuzzerMutate(data, size, room);
    size_t at = (size_t)rand_r(&seed) % size, nearby = (at + size - (size_t)rand_r(&seed) % 200 % size) % size;
    Span old = term_from(data, size, at, rand_r(&seed) % 2);
    Span fresh = term_from(data, size, rand_r(&seed) % 2 ? nearby : (size_t)rand_r(&seed) % size, rand_r(&seed) % 2);
    const char *term = terms[rand_r(&seed) % COUNT_OF(terms)];
    if (rand_r(&seed) % 3 == 0) fresh = (Span){(const uint8_t *)term, strlen(term)};
    uint8_t copy[128];
    if (fresh.length > sizeof copy || size - old.length + fresh.length > room) return size;
    memcpy(copy, fresh.start, fresh.length);
    at = (size_t)(old.start - data);
    memmove(data + at + fresh.length, data + at + old.length, size - at - old.length);
    memcpy(data + at, copy, fresh.length);
    return size - old.length + fresh.length;
}
