#include "emit/selector.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { NARROWEST_REGISTER = 16 };

typedef struct {
    const char *start;
    size_t length;
} Word;

Type selector_whole(Type type) {
    if (type.lanes > 1 && type_bytes(type) < NARROWEST_REGISTER)
        type.lanes = NARROWEST_REGISTER / scalar_bytes(type.scalar);
    return type;
}

/* A comma is a word of its own. */
static bool next_word(const char **text, Word *word) {
    *text += strspn(*text, " \n");
    *word = (Word){*text, **text == ',' ? 1 : strcspn(*text, ", \n")};
    *text += word->length;
    return word->length > 0;
}

static bool is(Word word, const char *text) {
    return *word.start == *text && strncmp(word.start, text, word.length) == 0 && text[word.length] == '\0';
}

/* The number in a word such as "x8" or "32bit", or 0 if it has another shape. */
static int number_in(Word word, const char *before, const char *after) {
    size_t skipped = strlen(before);
    if (strncmp(word.start, before, skipped) != 0 || !isdigit((unsigned char)word.start[skipped])) return 0;
    char *end;
    int number = (int)strtol(word.start + skipped, &end, 10);
    size_t rest = word.length - (size_t)(end - word.start);
    return rest == strlen(after) && strncmp(end, after, rest) == 0 ? number : 0;
}

static bool describes(Arena *arena, Word word, Type type, Type operand, const StringList *flags) {
    Scalar scalar = type.scalar;
    if (is(word, "any") || is(word, scalar_name(scalar))) return true;
    if (is(word, "scalar")) return type.lanes == 1;
    if (is(word, "vector")) return type.lanes > 1;
    if (is(word, "partial")) return selector_whole(type).lanes != type.lanes;
    if (is(word, "wider")) return scalar_bytes(scalar) > scalar_bytes(operand.scalar);
    if (is(word, "narrower")) return scalar_bytes(scalar) < scalar_bytes(operand.scalar);
    if (is(word, "alike")) return scalar_bytes(scalar) == scalar_bytes(operand.scalar);
    if (is(word, "float")) return scalar_is_float(scalar);
    if (is(word, "int")) return scalar_is_integer(scalar);
    if (is(word, "signed")) return scalar_is_signed(scalar);
    if (is(word, "unsigned")) return scalar_is_unsigned(scalar);
    if (is(word, "truth")) return scalar_is_truth(scalar);
    if (is(word, "mask")) return scalar_is_truth(scalar) && scalar != SCALAR_BOOL;
    if (number_in(word, "x", "")) return number_in(word, "x", "") == type.lanes;
    if (number_in(word, "", "bit")) return number_in(word, "", "bit") == 8 * scalar_bytes(scalar);
    if (number_in(word, "", "B")) return number_in(word, "", "B") == type_bytes(type);
    EACH (flag, *flags)
        if (is(word, *flag)) return true;
    return memchr(word.start, 'x', word.length) && is(word, type_name(arena, type));
}

bool selector_matches(Arena *arena, const char *selector, Signature signature, const StringList *flags) {
    bool holds = true;
    Type type = signature.type;
    for (Word word; next_word(&selector, &word);) {
        if (is(word, ",")) {
            if (holds) return true;
            holds = true;
            type = signature.type;
        } else if (is(word, "->")) {
            type = signature.result;
        } else if (holds) {
            bool is_negated = *word.start == '!';
            holds = describes(arena, (Word){word.start + is_negated, word.length - is_negated}, type, signature.type,
                              flags) != is_negated;
        }
    }
    return holds;
}

/* SCALAR_VOID if there is none. */
static Scalar resized(Scalar like, int bytes) {
    if (bytes < 1 || bytes > 8) return SCALAR_VOID;
    if (scalar_is_float(like)) return bytes == 4 ? SCALAR_F32 : bytes == 8 ? SCALAR_F64 : SCALAR_VOID;
    return scalar_is_truth(like) ? scalar_mask(bytes) : scalar_integer(bytes, scalar_is_signed(like));
}

static Type modified(Word word, Type type, Type result) {
    int bytes = scalar_bytes(type.scalar);
    if (is(word, "result")) return result;
    if (is(word, "scalar")) return type_of(type.scalar, 1);
    if (is(word, "whole")) return selector_whole(type);
    if (is(word, "half")) return type_of(type.scalar, type.lanes / 2);
    if (is(word, "double")) return type_of(type.scalar, type.lanes * 2);
    if (is(word, "signed")) return type_of(resized(SCALAR_I8, bytes), type.lanes);
    if (is(word, "unsigned")) return type_of(resized(SCALAR_U8, bytes), type.lanes);
    if (is(word, "float")) return type_of(resized(SCALAR_F32, bytes), type.lanes);
    if (is(word, "mask")) return type_of(type.lanes == 1 ? SCALAR_BOOL : resized(SCALAR_M8, bytes), type.lanes);
    if (is(word, "wide")) return type_of(resized(type.scalar, bytes * 2), type.lanes);
    if (is(word, "narrow")) return type_of(resized(type.scalar, bytes / 2), type.lanes);
    if (number_in(word, "x", "")) return type_of(type.scalar, number_in(word, "x", ""));
    if (number_in(word, "", "B") && bytes) return type_of(type.scalar, number_in(word, "", "B") / bytes);
    for (Scalar scalar = SCALAR_BOOL; scalar < SCALAR_COUNT; scalar++)
        if (is(word, scalar_name(scalar))) return type_of(scalar, type.lanes);
    return TYPE_VOID;
}

bool selector_modify(const char *modifiers, Signature *signature) {
    Signature given = *signature;
    bool is_after_arrow = false;
    Type type = given.type;
    for (Word word; next_word(&modifiers, &word);) {
        if (is(word, "->")) {
            signature->type = type;
            is_after_arrow = true;
            type = given.type;
            continue;
        }
        bool keeps_size = is(word, "as") && next_word(&modifiers, &word);
        int bytes = type_bytes(type);
        type = modified(word, type, given.result);
        if (keeps_size && type.scalar != SCALAR_VOID) type.lanes = bytes / scalar_bytes(type.scalar);
        if (is(word, "void")) continue;
        if (type.scalar == SCALAR_VOID || type.lanes < 1 || type.lanes > MAX_LANES) return false;
    }
    if (!is_after_arrow) signature->type = type;
    signature->result = type;
    return true;
}
