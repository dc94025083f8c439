/* `const`, `param`, `require` and `struct`. A global is checked when it is first needed, so order does not matter. */
#include "front/checker.h"

#include "base/text.h"
#include "front/parser.h"
#include "ir/dump.h"

#include <string.h>

static const Operand *check_constant(Checker *checker, const Node *node, const DataType *type) {
    const Operand *value = check_argument(checker, node);
    if (value && type) value = convert_implicitly(checker, value, type);
    const Operand *constant = operand_constant(checker, value);
    if (value && !constant) checker_error(checker, node->location, "this must be a constant");
    return constant;
}

static bool is_type(const Operand *value) {
    return value->kind == OPERAND_TYPE;
}

static bool is_truth(const Operand *value) {
    return value->kind == OPERAND_VALUE && value->expr->type.scalar == SCALAR_BOOL;
}

static const char *value_spelling(Checker *checker, const Operand *value) {
    if (is_type(value)) return type_spelling(checker, value->type);
    if (value->kind == OPERAND_VALUE) return dump_expr(checker->context, convert_to_expr(checker, value));
    if (value->kind != OPERAND_NUMBER) return checker_quote(checker, value->location);
    bool is_small = !value->number->is_float && value->number->whole == (int64_t)value->number->whole;
    if (is_small) return arena_printf(checker->arena, "%lld", (long long)value->number->whole);
    return dump_expr(checker->context,
                     expr_constant(checker->context, type_of(SCALAR_F64, 1), (Value){.f = value->number->real}));
}

static bool are_equal(Checker *checker, const Operand *a, const Operand *b) {
    if (a->kind == OPERAND_NUMBER && b->kind == OPERAND_NUMBER && (a->number->is_float || b->number->is_float))
        return a->number->real == b->number->real;
    return strcmp(value_spelling(checker, a), value_spelling(checker, b)) == 0;
}

static bool check_range_choices(Checker *checker, const Node *node, const DataType *type, Operands *choices) {
    const Node *range = node->kind == NODE_STEPPED ? node->left : node;
    int64_t first, end, step = 1;
    if (range->kind != NODE_RANGE)
        return checker_error(checker, node->location, "the choices of a 'param' are a list or a range");
    if (!convert_to_constant(checker, check_value(checker, range->left), "a bound", &first) ||
        !convert_to_constant(checker, check_value(checker, range->right), "a bound", &end) ||
        (node != range && !convert_to_constant(checker, check_value(checker, node->right), "a step", &step)))
        return false;
    if (step == 0) return checker_error(checker, node->right->location, "a step cannot be 0");
    for (Whole value = first; (step > 0 ? value < end : value > end) || (range->op == OP_LE && value == end);
         value += step) {
        const Operand *choice = untyped_whole(checker, value, node->location);
        PUSH(checker->arena, *choices, type ? convert_implicitly(checker, choice, type) : choice);
        if (!LAST(*choices)) return false;
        if (choices->count > MAX_CHOICES) break;
    }
    return true;
}

static bool check_choices(Checker *checker, const Node *node, const DataType *type, Operands *choices) {
    if (node->kind != NODE_LIST && !check_range_choices(checker, node, type, choices)) return false;
    for (int i = 0; node->kind == NODE_LIST && i < node->items.count; i++) {
        PUSH(checker->arena, *choices, check_constant(checker, node->items.items[i], type));
        if (!LAST(*choices)) return false;
    }
    if (choices->count > MAX_CHOICES)
        return checker_refuse_limit(checker, node->location, "choices for one 'param'", MAX_CHOICES);
    return choices->count || checker_error(checker, node->location, "a 'param' needs at least one choice");
}

/* Makes a value from the command line the same kind of thing as the default. */
static const Operand *like_default(Checker *checker, const Node *param, const Operand *value, const Operand *usual) {
    if (is_type(value) && is_type(usual)) return value;
    bool is_number = value->kind == OPERAND_NUMBER;
    if (is_number && is_truth(usual) && (value->number->real == 0 || value->number->real == 1))
        return operand_of(checker, expr_bool(checker->context, value->number->real == 1), value->location);
    if (!is_type(usual) && usual->kind != OPERAND_NUMBER)
        return operand_constant(checker, convert_implicitly(checker, value, operand_type(checker, usual)));
    if (is_number && untyped_is_float(usual))
        return operator_apply(checker, OP_MUL, 2, (const Operand *[]){value, untyped_real(checker, 1, value->location)},
                              value->location);
    if (is_number && !is_type(usual)) {
        Expr *whole = untyped_is_float(value) ? untyped_as(checker, value, SCALAR_I64) : NULL;
        return !untyped_is_float(value) ? value
               : whole                  ? untyped_whole(checker, whole->value.i, value->location)
                                        : NULL;
    }
    checker_error(checker, value->location, "'%s' must be %s, not %s", param->text,
                  is_type(usual) ? "a type" : operand_description(checker, usual), operand_description(checker, value));
    checker_note(checker, param->location, "it is declared here");
    return NULL;
}

static const Operand *defined_value(Checker *checker, const Node *param, const Operand *usual) {
    const char *text = context_definition(checker->context, param->text);
    if (!text || checker->ignores_definitions) return usual;
    const Node *node = parse_expression(checker->context, arena_printf(checker->arena, "-D %s", param->text), text);
    const Operand *value = node ? check_constant(checker, node, NULL) : NULL;
    return value ? like_default(checker, param, value, usual) : NULL;
}

static bool check_is_choice(Checker *checker, const Node *param, const Operand *value, Operands choices) {
    EACH (choice, choices)
        if (are_equal(checker, *choice, value)) return true;
    if (!choices.count) return true;
    checker_error(checker, value->location, "%s is not among the choices for '%s'", value_spelling(checker, value),
                  param->text);
    checker_note(checker, param->choices->location, "they are listed here");
    return false;
}

static bool knob_value(const Operand *value, int64_t *number) {
    if (value->kind == OPERAND_VALUE)
        return !value->storage && value->expr->op == OP_CONST && expr_is_integer(value->expr, number);
    if (value->kind != OPERAND_NUMBER || value->number->is_float) return false;
    *number = (int64_t)value->number->whole;
    return *number == value->number->whole;
}

static void add_knob(Checker *checker, const Node *param, const Operand *value, Operands choices) {
    Knob knob = {.name = param->text,
                 .is_truth =
                     value->kind == OPERAND_VALUE && !value->storage && value->expr->type.scalar == SCALAR_BOOL};
    if (checker->ignores_definitions || map_get_string(&checker->knob_names, knob.name) ||
        !knob_value(value, &knob.value))
        return;
    EACH (choice, choices) {
        int64_t number;
        if (!knob_value(*choice, &number)) return;
        PUSH(checker->arena, knob.choices, number);
    }
    map_put_string(checker->arena, &checker->knob_names, knob.name, param);
    PUSH(checker->arena, checker->program->knobs, knob);
}

static const Operand *param_value(Checker *checker, const Node *param, const DataType *type) {
    Operands choices = {0};
    if (param->choices && !check_choices(checker, param->choices, type, &choices)) return NULL;
    if (!param->value && !choices.count)
        return checker_error(checker, param->location, "'%s' needs a default value", param->text);
    const Operand *usual = param->value ? check_constant(checker, param->value, type) : choices.items[0];
    if (!usual || !check_is_choice(checker, param, usual, choices)) return NULL;
    EACH (choice, choices)
        if (untyped_is_float(*choice) && usual->kind == OPERAND_NUMBER)
            usual = untyped_real(checker, usual->number->real, usual->location);
    const Operand *value = defined_value(checker, param, usual);
    if (!value || !check_is_choice(checker, param, value, choices)) return NULL;
    if (choices.count) add_knob(checker, param, value, choices);
    return value;
}

const Operand *setting_value(Checker *checker, const Node *setting) {
    const DataType *type = setting->type ? type_check(checker, setting->type) : NULL;
    if (setting->type && !type) return NULL;
    if (type && type->leading)
        return checker_error(checker, setting->type->location, "'stride' is only for parameters");
    const Operand *value = setting->kind == NODE_PARAM ? param_value(checker, setting, type)
                                                       : check_constant(checker, setting->value, type);
    if (value && value->kind == OPERAND_LIST && !value->owner) value->list->name = setting->text;
    return value;
}

static void note_values(Checker *checker, const Node *node, Map *seen) {
    if (!node) return;
    const Symbol *symbol = node->kind == NODE_NAME ? scope_find(checker, node->text) : NULL;
    if (symbol && symbol->operand && !operand_is_array(symbol->operand) && !map_get(seen, symbol)) {
        map_put(checker->arena, seen, symbol, symbol);
        checker_note(checker, node->location, "'%s' is %s", node->text, value_spelling(checker, symbol->operand));
    }
    note_values(checker, node->left, seen);
    note_values(checker, node->body, seen);
    note_values(checker, node->right, seen);
    EACH (item, node->items) note_values(checker, *item, seen);
}

void setting_require(Checker *checker, const Node *require) {
    int lanes_uses = checker->lanes_uses;
    const Operand *truth = check_constant(checker, require->value, type_plain(checker, TYPE_BOOL));
    if (!truth || truth->expr->value.i || checker->ignores_definitions) return;
    const char *variant = checker->machine->isa ? checker->machine->isa : checker->machine->target;
    checker_error(checker, require->value->location, "this requirement does not hold%s",
                  checker->lanes_uses != lanes_uses && variant ? arena_printf(checker->arena, " for %s", variant) : "");
    note_values(checker, require->value, &(Map){0});
}

void global_resolve(Checker *checker, Symbol *symbol) {
    if (symbol->state != SYMBOL_UNSEEN) return;
    Checker outside = *checker;
    checker->at = (Position){.frame = &(Frame){0}, .block = &(Block){0}};
    checker->kernel = NULL;
    checker->ignores_definitions = false;
    symbol->state = SYMBOL_IN_PROGRESS;
    const Node *node = symbol->node;
    if (node->kind == NODE_EXTERN)
        symbol->external = extern_declare(checker, node);
    else if (node->kind == NODE_STRUCT)
        symbol->operand = operand_of_type(checker, type_structure(checker, node), node->location);
    else
        symbol->operand = setting_value(checker, node);
    symbol->state = SYMBOL_DONE;
    symbol->depends_on_lanes = checker->lanes_uses != outside.lanes_uses;
    checker->at = outside.at;
    checker->kernel = outside.kernel;
    checker->local_uses = outside.local_uses;
    checker->ignores_definitions = outside.ignores_definitions;
}
