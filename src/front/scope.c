/* Names: where they are visible, and what is said when one is unknown, unused or misused. */
#include "front/checker.h"

#include <string.h>

int scope_open(Checker *checker) {
    Frame *frame = checker->at.frame;
    int outer_start = frame->scope_start;
    frame->scope_start = frame->symbols.count;
    return outer_start;
}

static void warn_if_idle(Checker *checker, const Symbol *symbol) {
    const Node *node = symbol->node;
    if (node->text[0] == '_' || checker->at.is_dead || checker_error_count(checker)) return;
    if (node->kind == NODE_PARAMETER && node->mode == VAR_OUT && !symbol->is_written)
        report_warning(checker->context, node->location, "the output '%s' is never written", node->text);
    else if (!symbol->is_used && node->kind != NODE_LOOP_INDEX && node->kind != NODE_NAME)
        report_warning(checker->context, node->location, "'%s' is never used", node->text);
}

void scope_close(Checker *checker, int outer_start) {
    Frame *frame = checker->at.frame;
    for (int i = frame->scope_start; i < frame->symbols.count; i++) warn_if_idle(checker, frame->symbols.items[i]);
    while (frame->symbols.count > frame->scope_start) {
        const Symbol *symbol = frame->symbols.items[--frame->symbols.count];
        map_put_string(checker->arena, &frame->names, symbol->node->text, symbol->shadowed);
    }
    frame->scope_start = outer_start;
}

static void refuse_duplicate(Checker *checker, const Node *second, const Symbol *first) {
    checker_insist(checker, second->location, "'%s' is already declared", second->text);
    checker_note(checker, first->node->location, "the first declaration is here");
}

Symbol *scope_declare(Checker *checker, const Node *declaration, const Operand *operand) {
    Frame *frame = checker->at.frame;
    Symbol *symbol = NEW(checker->arena, Symbol);
    *symbol = (Symbol){declaration, operand, .state = SYMBOL_DONE, .position = frame->symbols.count};
    symbol->shadowed = map_get_string(&frame->names, declaration->text);
    if (symbol->shadowed && symbol->shadowed->position >= frame->scope_start)
        refuse_duplicate(checker, declaration, symbol->shadowed);
    map_put_string(checker->arena, &frame->names, declaration->text, symbol);
    PUSH(checker->arena, frame->symbols, symbol);
    return symbol;
}

void scope_declare_global(Checker *checker, const Node *declaration) {
    const Symbol *first = map_get_string(&checker->globals, declaration->text);
    if (first) {
        refuse_duplicate(checker, declaration, first);
        return;
    }
    Symbol *symbol = arena_copy(checker->arena, &(Symbol){declaration, .is_global = true}, sizeof(Symbol));
    map_put_string(checker->arena, &checker->globals, declaration->text, symbol);
    PUSH(checker->arena, checker->global_order, symbol);
}

Symbol *scope_find(const Checker *checker, const char *name) {
    Symbol *local = map_get_string(&checker->at.frame->names, name);
    return local ? local : map_get_string(&checker->globals, name);
}

/* What people bring along from other languages. */
static const char *native_name(const char *name) {
    static const char *const names[][2] = {
        {"float", "f32"},    {"double", "f64"},   {"int", "i32"},    {"long", "i64"},     {"size_t", "i64"},
        {"usize", "i64"},    {"unsigned", "u32"}, {"real", "f64"},   {"integer", "i32"},  {"half", "f16"},
        {"int32_t", "i32"},  {"int64_t", "i64"},  {"uint8_t", "u8"}, {"uint32_t", "u32"}, {"M_PI", "pi"},
        {"INFINITY", "inf"}, {"ln", "log"},       {"fabs", "abs"},   {"fmin", "min"},     {"fmax", "max"}};
    for (int i = 0; i < COUNT_OF(names); i++)
        if (strcmp(name, names[i][0]) == 0) return names[i][1];
    return NULL;
}

static bool looks_like_vector_type(const char *name) {
    int end = 0;
    sscanf(name, "%*1[iuf]%*[0-9]x%*[0-9]%n", &end);
    return end > 0 && !name[end];
}

static void offer_names(Checker *checker, Suggestion *suggestion, bool is_called) {
    static const char *const predefined[] = {"true", "false", "inf", "pi", "bool", "i32", "i64", "f32", "f64"};
    const Frame *frame = checker->at.frame;
    for (int i = frame->symbols.count - 1; i >= 0 && !is_called; i--)
        suggestion_offer(suggestion, frame->symbols.items[i]->node->text);
    EACH (symbol, checker->global_order) {
        NodeKind kind = (*symbol)->node->kind;
        bool is_function = kind == NODE_FN || kind == NODE_EXTERN;
        if (kind != NODE_KERNEL && (is_called || !is_function)) suggestion_offer(suggestion, (*symbol)->node->text);
    }
    if (is_called) builtin_offer_names(suggestion);
    for (int i = 0; i < COUNT_OF(predefined); i++) suggestion_offer(suggestion, predefined[i]);
}

void scope_refuse_name(Checker *checker, const Node *name, bool is_called) {
    Frame *frame = checker->at.frame;
    bool is_repeated = map_get_string(&frame->unknown_names, name->text);
    map_put_string(checker->arena, &frame->unknown_names, name->text, name);
    if (is_repeated) return;
    checker_insist(checker, name->location, "unknown %s '%s'", is_called ? "function" : "name", name->text);
    if (checker->context->diagnostics.drops_notes) return;
    if (looks_like_vector_type(name->text)) {
        checker_note(checker, name->location, "a vector has 2, 4, 8, 16, 32 or 64 lanes of a scalar type");
        return;
    }
    Suggestion suggestion = {.wanted = name->text, .best = native_name(name->text)};
    if (!suggestion.best) offer_names(checker, &suggestion, is_called);
    checker_suggest(checker, name->location, &suggestion);
}

static const char *reason_against_assigning(const Node *declaration) {
    switch (declaration->kind) {
    case NODE_VAR:
    case NODE_INPUT: return NULL;
    case NODE_LET: return "it is a 'let'; declare it with 'var' to change it";
    case NODE_NAME:
    case NODE_LOOP_INDEX: return "it is a loop index";
    case NODE_PARAMETER:
        if (declaration->mode == VAR_VALUE) return "it is passed by value; copy it to a 'var', or mark it 'inout'";
        return declaration->mode == VAR_IN ? "it is marked 'in'; mark it 'inout' or 'out' to change it" : NULL;
    default: return "it is a constant";
    }
}

bool scope_check_writable(Checker *checker, const Operand *place) {
    if (!place) return false;
    if (!place->owner || place->kind == OPERAND_TYPE) {
        checker_error(checker, place->location, "only a variable, an element or a slice can be assigned");
        return false;
    }
    const Node *declaration = place->owner->node;
    const char *reason = reason_against_assigning(declaration);
    if (reason) {
        checker_error(checker, place->location, "cannot assign to '%s'", declaration->text);
        checker_note(checker, declaration->location, "%s", reason);
    }
    place->owner->is_written = true;
    return !reason;
}
