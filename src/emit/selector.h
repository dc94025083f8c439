/* The words by which spelling tables speak of types (see spell.h). */
#pragma once

#include "base/list.h"
#include "ir/type.h"

/* The types that select an entry. */
typedef struct {
    Type type, result;
} Signature;

/* Whether a selector such as "f32 vector, int 16B -> 8bit" holds. */
bool selector_matches(Arena *arena, const char *selector, Signature signature, const StringList *flags);
/* Applies modifiers such as "unsigned half" or "i32 -> float". False if one is unknown or gives no type. */
bool selector_modify(const char *modifiers, Signature *signature);
/* A vector of under 16 bytes is `partial`: it lies in the low lanes of this one, whose other lanes hold anything. */
Type selector_whole(Type type);
