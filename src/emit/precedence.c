#include "emit/precedence.h"

#include "emit/spell.h"

#include <stdlib.h>
#include <string.h>

enum { PRECEDENCE_CAST = PRECEDENCE_ATOM - 1 };

typedef struct {
    const char *symbol;
    size_t length;
    int precedence;
    int clear_from; /* a different operator beside it is bracketed if its precedence is lower than this */
    bool chains;    /* a op b op c means (a op b) op c */
} Operator;

typedef LIST(Operator) OperatorList;

struct Operators {
    OperatorList infix, prefix;
    const Operator *first_infix[256]; /* that begins with each character, or NULL */
};

static int number_in(const TableNode *node) {
    return node && node->text ? (int)strtol(node->text, NULL, 10) : 0;
}

static OperatorList read_list(Arena *arena, const Table *table, const char *kind) {
    OperatorList list = {0};
    StringList unchained = table_words(arena, table, "operators", "unchained");
    for (; table; table = table->parent) {
        const TableNode *section = table_child(table->root, "operators"), *nodes = table_child(section, kind);
        if (!nodes) continue;
        EACH (node, nodes->children) {
            const char *symbol = (*node)->key ? (*node)->key : "";
            int clear_from = number_in(table_child(table_child(section, "unclear"), symbol));
            PUSH(arena, list, {symbol, strlen(symbol), number_in(*node), clear_from, true});
            EACH (word, unchained) LAST(list).chains &= strcmp(*word, symbol) != 0;
        }
    }
    return list;
}

const Operators *operators_read(Arena *arena, const Table *table) {
    Operators *operators = NEW(arena, Operators);
    *operators = (Operators){read_list(arena, table, "infix"), read_list(arena, table, "prefix"), {0}};
    for (int k = operators->infix.count - 1; k >= 0; k--)
        operators->first_infix[(unsigned char)*operators->infix.items[k].symbol] = &operators->infix.items[k];
    return operators;
}

/* The operator that `text` begins with, between spaces. */
static const Operator *infix_at(const Operators *operators, const char *text) {
    if (*text++ != ' ') return NULL;
    const Operator *infix = operators->first_infix[(unsigned char)*text];
    for (; infix && infix <= &LAST(operators->infix); infix++)
        if (*text == *infix->symbol && !strncmp(text, infix->symbol, infix->length) && text[infix->length] == ' ')
            return infix;
    return NULL;
}

static const Operator *infix_ending(const Operators *operators, const char *text, size_t length) {
    if (!length || text[length - 1] != ' ') return NULL;
    const char *start = memrchr(text, ' ', length - 1);
    return start ? infix_at(operators, start) : NULL;
}

static bool ends_with_prefix(const Operators *operators, const char *text, size_t length) {
    if (length && text[length - 1] == ' ') length--;
    EACH (prefix, operators->prefix)
        if (length >= prefix->length && !strncmp(text + length - prefix->length, prefix->symbol, prefix->length))
            return true;
    return false;
}

int precedence_of(const Operators *operators, const char *text) {
    int lowest = PRECEDENCE_ATOM, depth = 0;
    EACH (prefix, operators->prefix)
        if (*text == *prefix->symbol && strncmp(text, prefix->symbol, prefix->length) == 0) lowest = prefix->precedence;
    bool is_quoted = false;
    static const bool matters[256] = {
        [' '] = 1, ['('] = 1, [')'] = 1, ['['] = 1, [']'] = 1, ['{'] = 1, ['}'] = 1, ['"'] = 1, ['\\'] = 1};
    for (const char *at = text; *at; at++) {
        if (!matters[(unsigned char)*at]) continue;
        if (is_quoted && *at == '\\' && at[1])
            at++;
        else if (*at == '"')
            is_quoted = !is_quoted;
        if (is_quoted) continue;
        if (*at == '(' || *at == '[' || *at == '{') depth++;
        if (*at == ')' || *at == ']' || *at == '}') depth--;
        if (depth) continue;
        const Operator *infix = infix_at(operators, at);
        bool ends_cast = *text == '(' && *at == ')' && !strchr(" [.", at[1]);
        int precedence = infix ? infix->precedence : ends_cast ? PRECEDENCE_CAST : PRECEDENCE_ATOM;
        if (precedence < lowest) lowest = precedence;
    }
    return lowest;
}

static bool yields_to(int precedence, const Operator *infix, bool is_left_operand) {
    if (precedence == infix->precedence) return !(is_left_operand && infix->chains);
    return precedence < infix->precedence || precedence < infix->clear_from;
}

bool precedence_needs_brackets(const Operators *operators, int precedence, const char *before, const char *after) {
    if (precedence == PRECEDENCE_ATOM) return false;
    if (*after == '[' || *after == '.') return true;
    size_t length = strlen(before);
    const Operator *left = infix_ending(operators, before, length), *right = infix_at(operators, after);
    if (right && yields_to(precedence, right, true)) return true;
    if (left) return yields_to(precedence, left, false);
    bool follows_cast = length && before[length - 1] == ')';
    return (follows_cast || ends_with_prefix(operators, before, length)) && precedence < PRECEDENCE_CAST;
}
