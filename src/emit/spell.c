#include "emit/spell.h"

#include "base/text.h"
#include "emit/layout.h"
#include "emit/precedence.h"
#include "emit/selector.h"
#include "ir/evaluate.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { DEEPEST_EXPANSION = 64, HELPER_LINE_LENGTH = 120, MEMO_OPERANDS = 2, MEMO_BITS = 10 };

/* Stands for a helper's name until its text is known, since helpers with one text share a name. */
#define SELF "\x01"

/* What a table says for one name and signature. */
typedef struct Choice {
    Signature signature;
    int flag_count;
    const TableNode *form; /* NULL if it says nothing */
    const char *helper;    /* its name, once it is defined */
    struct Choice *next;   /* with the same name */
} Choice;

/* Unrolled code spells the same thing again and again. Texts never change, so operands are known by their addresses. */
struct Memo {
    const Choice *choice;
    int count;
    Spelled operands[MEMO_OPERANDS], result;
};

struct ConstantMemo {
    Scalar scalar;
    Value value;
    Spelled result;
};

typedef struct {
    Speller *speller;
    const char *name;
    Signature signature;
    const TableNode *form;
    int count;
    const Spelled *operands;
    int lane; /* within $each */
} Expansion;

/* `$word<modifiers>(arguments)` */
typedef struct {
    const char *word;
    Signature signature;
    StringList arguments;
} Reference;

Speller *speller_new(Context *context, const Table *table, Names *names, Helpers *helpers) {
    Speller *speller = NEW(context->arena, Speller);
    *speller = (Speller){context, table, names, helpers, .operators = operators_read(context->arena, table)};
    speller->memos = NEW_ARRAY(context->arena, struct Memo, 1 << MEMO_BITS);
    speller->constants = NEW_ARRAY(context->arena, struct ConstantMemo, 1 << MEMO_BITS);
    speller->flags = table_words(context->arena, table, "flags", NULL);
    if (context->float_mode == FLOAT_STRICT) PUSH(context->arena, speller->flags, "strict");
    if (context->float_mode == FLOAT_FAST) PUSH(context->arena, speller->flags, "fast");
    return speller;
}

Spelled spell_text(const Speller *speller, const char *text) {
    return (Spelled){text, precedence_of(speller->operators, text)};
}

static const TableNode *find_form(const Speller *speller, const char *name, Signature signature) {
    for (const Table *table = speller->table; table; table = table->parent) {
        const TableEntry *entry = map_get_string(&table->entries, name);
        const TableNode *scope = entry ? table_child(table->root, "applies_to") : NULL;
        if (scope && scope->text && !selector_matches(speller->context->arena, scope->text, signature, &speller->flags))
            continue;
        for (; entry; entry = entry->next) {
            if (entry->node->text) return entry->node;
            EACH (form, entry->node->children) {
                if (!(*form)->key || !(*form)->text) continue;
                if (selector_matches(speller->context->arena, (*form)->key, signature, &speller->flags)) return *form;
            }
        }
    }
    return NULL;
}

static Choice *choose(Speller *speller, const char *name, Signature signature) {
    Arena *arena = speller->context->arena;
    Choice *first = map_get_string(&speller->cache, name);
    for (Choice *choice = first; choice; choice = choice->next)
        if (type_equal(choice->signature.type, signature.type) &&
            type_equal(choice->signature.result, signature.result) && choice->flag_count == speller->flags.count)
            return choice;
    Choice *choice = NEW(arena, Choice);
    *choice = (Choice){signature, speller->flags.count, find_form(speller, name, signature), .next = first};
    map_put_string(arena, &speller->cache, arena_strndup(arena, name, strlen(name)), choice);
    return choice;
}

bool spell_exists(Speller *speller, const char *name, Type type, Type result) {
    return choose(speller, name, (Signature){type, result})->form != NULL;
}

static const char *complain(const Expansion *expansion, const char *problem) {
    report_error(expansion->speller->context, expansion->form->location, "the spelling of '%s' %s", expansion->name,
                 problem);
    return "";
}

/* Reads from just after an opening parenthesis to just after its match. */
static const char *read_arguments(const Expansion *expansion, const char *at, StringList *arguments) {
    Arena *arena = expansion->speller->context->arena;
    const char *start = at;
    for (int depth = 0; *at; at++) {
        if (depth == 0 && (*at == ',' || *at == ')')) {
            start += strspn(start, " \n");
            PUSH(arena, *arguments, arena_strndup(arena, start, at - start));
            if (*at == ')') return at + 1;
            start = at + 1;
        }
        depth += (strchr("([{", *at) != NULL) - (strchr(")]}", *at) != NULL);
    }
    return complain(expansion, "lacks a closing parenthesis");
}

static bool is_operand(const char *word) {
    return word[0] >= 'a' && word[0] <= 'f' && word[1] == '\0';
}

static bool takes_arguments(const char *word) {
    return word[0] && word[1] && strcmp(word, "self") != 0 && strcmp(word, "name") != 0;
}

/* Reads from just after a dollar sign. */
static const char *read_reference(const Expansion *expansion, const char *at, Reference *reference) {
    Arena *arena = expansion->speller->context->arena;
    bool is_braced = *at == '{';
    const char *start = at += is_braced;
    while (isalnum((unsigned char)*at) || *at == '_') at++;
    *reference = (Reference){.word = arena_strndup(arena, start, at - start), .signature = expansion->signature};
    if (*at == '<' && !is_operand(reference->word)) {
        for (start = ++at; *at && (*at != '>' || at[-1] == '-');) at++;
        if (!*at++ || !selector_modify(arena_strndup(arena, start, at - 1 - start), &reference->signature)) {
            reference->signature = expansion->signature;
            return complain(expansion, "asks for a type that does not exist");
        }
    }
    if (is_braced) return *at == '}' ? at + 1 : complain(expansion, "lacks a closing brace");
    if (*at == '(' && takes_arguments(reference->word)) return read_arguments(expansion, at + 1, &reference->arguments);
    return at;
}

static const char *expand(const Expansion *expansion, const char *form);

static const char *expand_each(const Expansion *expansion, const Reference *reference) {
    Arena *arena = expansion->speller->context->arena;
    const char *form = layout_join(arena, reference->arguments, ", ");
    Expansion inner = *expansion;
    StringList lanes = {0};
    for (inner.lane = 0; inner.lane < reference->signature.type.lanes; inner.lane++)
        PUSH(arena, lanes, expand(&inner, form));
    return layout_join(arena, lanes, ", ");
}

/* NULL if the word is the name of an entry. */
static const char *expand_builtin(const Expansion *expansion, const Reference *reference) {
    Speller *speller = expansion->speller;
    Arena *arena = speller->context->arena;
    const char *word = reference->word;
    Type type = reference->signature.type;
    if (!strcmp(word, "T")) return spell_type(speller, type);
    if (!strcmp(word, "R")) return spell_type(speller, reference->signature.result);
    if (!strcmp(word, "t")) return type_name(arena, type);
    if (!strcmp(word, "self")) return SELF;
    if (!strcmp(word, "name")) return expansion->name;
    if (!strcmp(word, "lanes")) return arena_printf(arena, "%d", type.lanes);
    if (!strcmp(word, "bits")) return arena_printf(arena, "%d", 8 * scalar_bytes(type.scalar));
    if (!strcmp(word, "bytes")) return arena_printf(arena, "%d", type_bytes(type));
    if (!strcmp(word, "lane")) return arena_printf(arena, "%d", expansion->lane);
    if (!strcmp(word, "each")) return expand_each(expansion, reference);
    return NULL;
}

static Spelled expand_reference(const Expansion *expansion, const Reference *reference) {
    Speller *speller = expansion->speller;
    if (is_operand(reference->word)) {
        int position = reference->word[0] - 'a';
        if (position < expansion->count) return expansion->operands[position];
        return spelled_atom(complain(expansion, "uses an operand that it does not have"));
    }
    const char *builtin = expand_builtin(expansion, reference);
    if (builtin) return spelled_atom(builtin);
    int count = reference->arguments.count;
    Spelled *operands = NEW_ARRAY(speller->context->arena, Spelled, count);
    for (int k = 0; k < count; k++) operands[k] = spell_text(speller, expand(expansion, reference->arguments.items[k]));
    const char *name = strcmp(reference->word, "same") ? reference->word : expansion->name;
    return spell(speller, name, reference->signature.type, reference->signature.result, count, operands);
}

static const char *expand(const Expansion *expansion, const char *form) {
    Speller *speller = expansion->speller;
    Text text = {.arena = speller->context->arena};
    for (const char *dollar; (dollar = strchr(form, '$'));) {
        bool is_escaped = dollar[1] == '$';
        text_append_bytes(&text, form, dollar - form + is_escaped);
        if (is_escaped) {
            form = dollar + 2;
            continue;
        }
        Reference reference;
        form = read_reference(expansion, dollar + 1, &reference);
        Spelled piece = expand_reference(expansion, &reference);
        bool is_bracketed = precedence_needs_brackets(speller->operators, piece.precedence, text_string(&text), form);
        if (is_bracketed) text_append(&text, "(");
        text_append(&text, piece.text);
        if (is_bracketed) text_append(&text, ")");
    }
    text_append(&text, form);
    return text_string(&text);
}

/* "kg_min_f32". The entry `helper_name` may say otherwise, with $a for the entry's name. */
static const char *wanted_helper_name(const Expansion *expansion) {
    Speller *speller = expansion->speller;
    Arena *arena = speller->context->arena;
    Type type = expansion->signature.type, result = expansion->signature.result;
    if (!strcmp(expansion->name, "type")) return type_name(arena, type);
    const char *name = expansion->name;
    if (type.scalar != SCALAR_VOID) name = arena_printf(arena, "%s_%s", name, type_name(arena, type));
    bool is_test = scalar_is_truth(result.scalar) && (!scalar_is_truth(type.scalar) || result.lanes == 1);
    if (result.scalar != type.scalar && result.scalar != SCALAR_VOID && !is_test)
        name = arena_printf(arena, "%s_%s", name, scalar_name(result.scalar));
    if (!spell_exists(speller, "helper_name", type, result)) return arena_printf(arena, "kg_%s", name);
    return spell(speller, "helper_name", type, result, 1, &(Spelled){name, PRECEDENCE_ATOM}).text;
}

/* Gives the body of a one-line function a line of its own. */
static const char *unfold_if_long(Arena *arena, const char *text) {
    size_t length = strlen(text);
    const char *body = strstr(text, ") { ");
    if (length <= HELPER_LINE_LENGTH + 1 || !body || strcmp(strchr(text, '\n') - 2, " }\n") != 0) return text;
    return arena_printf(arena, "%.*s) {\n    %.*s\n}\n", (int)(body - text), text, (int)strlen(body) - 7, body + 4);
}

static const char *finish_definition(const Speller *speller, const char *text, const char *name) {
    Arena *arena = speller->context->arena;
    Text named = {.arena = arena};
    for (const char *self; (self = strstr(text, SELF)); text = self + 1)
        text_printf(&named, "%.*s%s", (int)(self - text), text, name);
    text_append(&named, text);
    if (!table_flag(speller->table, "wraps_helpers", NULL)) return text_string(&named);
    StringList lines = layout_lines(arena, unfold_if_long(arena, text_string(&named)));
    EACH (line, lines) {
        int indent = (int)strspn(*line, " ");
        if (strlen(*line) > HELPER_LINE_LENGTH && (*line)[indent] != '#')
            *line = layout_join(arena, layout_wrap(arena, *line + indent, indent, HELPER_LINE_LENGTH), "\n");
    }
    return arena_printf(arena, "%s\n", layout_join(arena, lines, "\n"));
}

static const char *define_helper(const Expansion *expansion) {
    Speller *speller = expansion->speller;
    Arena *arena = speller->context->arena;
    const char *wanted = wanted_helper_name(expansion), *text = expand(expansion, expansion->form->text);
    const char *key = arena_printf(arena, "%s %s", wanted, text);
    const char *name = map_get_string(&speller->helpers->names, key);
    if (name) return name;
    name = strcmp(expansion->name, "type") ? names_take_global(speller->names, wanted) : wanted;
    map_put_string(arena, &speller->helpers->names, key, name);
    PUSH(arena, speller->helpers->definitions, finish_definition(speller, text, name));
    return name;
}

static Spelled call_helper(const Expansion *expansion, Choice *choice) {
    Arena *arena = expansion->speller->context->arena;
    if (!choice->helper) choice->helper = define_helper(expansion);
    if (!expansion->count) return spelled_atom(choice->helper);
    Text call = {.arena = arena};
    text_append(&call, choice->helper);
    for (int k = 0; k < expansion->count; k++) {
        text_append(&call, k ? ", " : "(");
        text_append(&call, expansion->operands[k].text);
    }
    text_append(&call, ")");
    return spelled_atom(text_string(&call));
}

static Spelled spell_anew(Speller *speller, const char *name, Choice *choice, int count, const Spelled *operands) {
    Arena *arena = speller->context->arena;
    Signature signature = choice->signature;
    if (!choice->form) {
        report_error(speller->context, speller->location, "the table %s cannot spell '%s' for %s -> %s",
                     speller->table->name, name, type_name(arena, signature.type), type_name(arena, signature.result));
        return spelled_atom(name);
    }
    Expansion expansion = {speller, name, signature, choice->form, count, operands, 0};
    if (speller->depth >= DEEPEST_EXPANSION) {
        complain(&expansion, "is defined in terms of itself");
        choice->form = NULL;
        return spelled_atom(name);
    }
    const char *form = choice->form->text;
    bool is_helper = *form && form[strlen(form) - 1] == '\n';
    speller->depth++;
    Spelled spelled = is_helper ? call_helper(&expansion, choice) : spell_text(speller, expand(&expansion, form));
    speller->depth--;
    return spelled;
}

static uint64_t mixed(uint64_t hash, uint64_t bits) {
    return (hash ^ bits) * 0x9e3779b97f4a7c15U;
}

Spelled spell(Speller *speller, const char *name, Type type, Type result, int count, const Spelled *operands) {
    Choice *choice = choose(speller, name, (Signature){type, result});
    if (count > MEMO_OPERANDS || !choice->form) return spell_anew(speller, name, choice, count, operands);
    uint64_t hash = mixed(0, (uintptr_t)choice);
    for (int k = 0; k < count; k++) hash = mixed(hash, (uintptr_t)operands[k].text);
    struct Memo *memo = &speller->memos[hash >> (64 - MEMO_BITS)];
    bool is_known = memo->choice == choice && memo->count == count;
    for (int k = 0; is_known && k < count; k++)
        is_known = memo->operands[k].text == operands[k].text && memo->operands[k].precedence == operands[k].precedence;
    if (is_known) return memo->result;
    Spelled spelled = spell_anew(speller, name, choice, count, operands);
    *memo = (struct Memo){choice, count, .result = spelled};
    for (int k = 0; k < count; k++) memo->operands[k] = operands[k];
    return spelled;
}

const char *spell_word(Speller *speller, const char *name, Type type) {
    return spell(speller, name, type, type, 0, NULL).text;
}

const char *spell_type(Speller *speller, Type type) {
    return spell_word(speller, "type", type);
}

static Spelled spell_new_constant(Speller *speller, Scalar scalar, Value value) {
    Type type = type_of(scalar, 1);
    bool is_float = scalar_is_float(scalar);
    if (scalar_is_truth(scalar)) return spell(speller, value.i ? "true" : "false", type, type, 0, NULL);
    if (is_float && isnan(value.f)) return spell(speller, "nan", type, type, 0, NULL);
    if (scalar_is_signed(scalar) && value.i == scalar_lowest(scalar).i)
        return spell(speller, "lowest", type, type, 0, NULL);
    const char *digits = value_text(speller->context->arena, scalar, value);
    bool is_negative = *digits == '-';
    Spelled magnitude = spelled_atom(digits + is_negative);
    magnitude = spell(speller, is_float && isinf(value.f) ? "infinity" : "literal", type, type, 1, &magnitude);
    if (!is_negative) return magnitude;
    bool has_own_form = spell_exists(speller, "negative", type, type);
    return spell(speller, has_own_form ? "negative" : "neg", type, type, 1, &magnitude);
}

Spelled spell_constant(Speller *speller, Scalar scalar, Value value) {
    struct ConstantMemo *memo = &speller->constants[mixed(scalar, value.u) >> (64 - MEMO_BITS)];
    if (!memo->result.text || memo->scalar != scalar || memo->value.u != value.u)
        *memo = (struct ConstantMemo){scalar, value, spell_new_constant(speller, scalar, value)};
    return memo->result;
}

const char *helpers_text(Arena *arena, const Helpers *helpers) {
    Text text = {.arena = arena};
    bool follows_one_liner = false;
    EACH (definition, helpers->definitions) {
        bool is_one_liner = strchr(*definition, '\n')[1] == '\0';
        if (text.length && !(is_one_liner && follows_one_liner)) text_append(&text, "\n");
        text_append(&text, *definition);
        follows_one_liner = is_one_liner;
    }
    return text_string(&text);
}
