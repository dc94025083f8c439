/* Bench blocks: the inputs with which a kernel is run. */
#include "front/checker.h"

#include "front/front.h"
#include "front/parser.h"
#include "ir/evaluate.h"
#include "ir/walk.h"

#include <string.h>

typedef struct {
    Checker *checker;
    const CheckedKernel *owner;
    Bench bench;
    Map given; /* the entry for each name; settings have a space in front */
} BenchCheck;

static Var *parameter_of(const Checker *checker, const Operand *array) {
    Var *var = operand_variable(array), *whole = map_get(&checker->wholes, var);
    return whole ? whole : var;
}

/* Whether the runtime can make its values. */
static bool is_plain(const DataType *type) {
    return type->structure ? !type->structure->record.is_mixed && !type->structure->has_halves : !type->storage;
}

static bool is_first_entry(BenchCheck *check, const Node *entry) {
    Checker *checker = check->checker;
    const char *key = arena_printf(checker->arena, "%s%s", entry->kind == NODE_INPUT ? "" : " ", entry->text);
    const Node *first = map_get_string(&check->given, key);
    map_put_string(checker->arena, &check->given, key, entry);
    if (!first) return true;
    checker_error(checker, entry->location, "'%s' is given twice", entry->text);
    checker_note(checker, first->location, "the first is here");
    return false;
}

static Symbol *find_parameter(BenchCheck *check, const Node *input) {
    Symbol *symbol = map_get_string(&check->checker->at.frame->names, input->text);
    if (symbol) return symbol;
    Suggestion suggestion = {.wanted = input->text};
    EACH (parameter, check->owner->parameters) suggestion_offer(&suggestion, (*parameter)->node->text);
    checker_error(check->checker, input->location, "'%s' has no parameter '%s'", check->owner->kernel->name,
                  input->text);
    if (strcmp(input->text, "flops") == 0 || strcmp(input->text, "bytes") == 0 || strcmp(input->text, "tolerance") == 0)
        checker_note(check->checker, input->location, "write '%s' without the '='", input->text);
    else
        checker_suggest(check->checker, input->location, &suggestion);
    return NULL;
}

static bool is_vector(Expr *expr, void *unused) {
    (void)unused;
    return expr->type.lanes > 1;
}

/* Whatever runs a bench works these out before any array exists. */
static Expr *over_scalars(Checker *checker, Expr *expr, Location location) {
    if (!expr) return NULL;
    expr = checker_expand_lets(checker, expr);
    if (expr_is_known_on_entry(expr) && !expr_visit(expr, is_vector, NULL)) return expr;
    return checker_error(checker, location, "this may use only constants and by-value parameters");
}

static void check_scalar(BenchCheck *check, const Node *input, Symbol *parameter) {
    Checker *checker = check->checker;
    if (input->items.count)
        checker_error(checker, input->location, "'%s' is a scalar, and takes no subscripts", input->text);
    const Operand *value =
        convert_implicitly(checker, check_value(checker, input->value), operand_type(checker, parameter->operand));
    Expr *expr = over_scalars(checker, value ? value->expr : NULL, input->value->location);
    PUSH(checker->arena, check->bench.scalars, {parameter->operand->expr->var, expr});
}

static bool is_random(const Checker *checker, const Node *value) {
    if (value->kind != NODE_CALL || value->left->kind != NODE_NAME || strcmp(value->left->text, "random") != 0)
        return false;
    const Symbol *own = map_get_string(&checker->globals, "random");
    return !own || own->node->kind != NODE_FN;
}

static Expr *check_random_bound(Checker *checker, const Node *node, Scalar element) {
    const Operand *value = check_value(checker, node);
    if (!scalar_is_float(element))
        return over_scalars(checker, convert_to_index(checker, value, "a bound for integers", false), node->location);
    value = convert_explicitly(checker, value, type_plain(checker, type_of(element, 1)), node->location);
    return over_scalars(checker, convert_to_type(checker, value, type_of(element, 1)), node->location);
}

static bool check_random_range(Checker *checker, const BenchInput *input, Scalar element, Location location) {
    if (expr_is_number(expr_binary(checker->context, OP_LT, input->low, input->high), 0))
        return checker_error(checker, location, "this range is empty: 'random(low, high)' excludes 'high'");
    int64_t low, high;
    uint64_t highest = element == SCALAR_BOOL ? 1 : scalar_highest(element).u;
    if ((expr_is_integer(input->low, &low) && low < (scalar_is_signed(element) ? scalar_lowest(element).i : 0)) ||
        (expr_is_integer(input->high, &high) && high > 0 && (uint64_t)high - 1 > highest))
        return checker_error(checker, location, "this range does not fit in %s", scalar_name(element));
    return true;
}

static void check_random(Checker *checker, const CheckedKernel *owner, const Node *call, const Operand *array,
                         BenchInput *input) {
    bool is_given = is_plain(operand_type(checker, array));
    Scalar element = is_given ? input->array->type.scalar : SCALAR_F64;
    if (!check_argument_count(checker, call, 2)) return;
    input->low = check_random_bound(checker, call->items.items[0], element);
    input->high = check_random_bound(checker, call->items.items[1], element);
    if (!input->low || !input->high || !check_random_range(checker, input, element, call->location)) return;
    if (is_given)
        input->kind = INPUT_RANDOM;
    else
        bench_fill_randomly(checker, array, input->low, input->high,
                            input->array->id - owner->kernel->parameters.items[0]->id);
}

static void add_values(Checker *checker, const Operand *item, Type element, ExprList *values) {
    if (item->kind != OPERAND_LIST) {
        PUSH(checker->arena, *values, over_scalars(checker, convert_to_type(checker, item, element), item->location));
        return;
    }
    EACH (inner, item->list->items)
        if (checker_spend(checker, item->location)) add_values(checker, *inner, element, values);
}

static bool check_indices(Checker *checker, const Node *input, const DataType *type) {
    if (input->items.count && input->items.count != type->rank)
        return checker_error(checker, input->location, "'%s' takes %d subscript%s, not %d", input->text, type->rank,
                             type->rank == 1 ? "" : "s", input->items.count);
    EACH (index, input->items)
        if ((*index)->kind != NODE_NAME)
            return checker_error(checker, (*index)->location,
                                 "a bench gives all elements at once, so this must be a new name for the index");
    return true;
}

static bool is_list(Checker *checker, const Node *value) {
    Symbol *symbol = value->kind == NODE_NAME ? scope_find(checker, value->text) : NULL;
    return value->kind == NODE_LIST || (symbol && symbol->operand && symbol->operand->kind == OPERAND_LIST);
}

static void check_list(Checker *checker, const Node *node, const Operand *array, BenchInput *input) {
    const DataType *type = operand_type(checker, array);
    const Operand *list = check_operand(checker, node->value);
    if (!list) return;
    if (type->structure || type->storage ||
        (type->type.lanes > 1 && (!list->list->is_untyped || type->is_column_major))) {
        assignment_emit(checker, array, convert_implicitly(checker, list, type), false, node->location);
        return;
    }
    input->kind = INPUT_LIST;
    add_values(checker, list, input->array->type, &input->values);
    int64_t count;
    if (expr_is_integer(var_element_count(checker->context, input->array), &count) && count != input->values.count)
        checker_error(checker, node->value->location, "'%s' has %lld elements, not %d", node->text, (long long)count,
                      input->values.count);
}

static void check_array(BenchCheck *check, const Node *node, const Operand *array) {
    Checker *checker = check->checker;
    Block *outer = checker->at.block;
    BenchInput input = {parameter_of(checker, array), INPUT_EXPRESSION, .location = node->location};
    if (!check_indices(checker, node, operand_type(checker, array))) return;
    checker->at.block = &input.fill;
    if (is_random(checker, node->value)) {
        check_random(checker, check->owner, node->value, array, &input);
    } else if (node->value->kind == NODE_STRING && !node->items.count) {
        input.kind = INPUT_FILE;
        input.path = source_beside(checker->arena, node->location.source, node->value->text);
    } else if (is_list(checker, node->value) && !node->items.count) {
        check_list(checker, node, array, &input);
    } else {
        bench_fill_from(checker, array, node);
    }
    if (input.kind != INPUT_EXPRESSION) input.fill = (Block){0};
    packing_apply(checker, &input.fill, NULL);
    checker->at.block = outer;
    PUSH(checker->arena, check->bench.inputs, input);
}

/* For the inputs that the block leaves out and the runtime cannot make. */
static void add_random_inputs(Checker *checker, const CheckedKernel *owner, const Map *given, Bench *bench) {
    Block *outer = checker->at.block;
    EACH (item, owner->parameters) {
        const Symbol *parameter = *item;
        bool is_input = parameter->node->mode == VAR_IN || parameter->node->mode == VAR_INOUT;
        if (!is_input || !parameter->operand || map_get_string(given, parameter->node->text) ||
            is_plain(operand_type(checker, parameter->operand)))
            continue;
        BenchInput input = {parameter_of(checker, parameter->operand), INPUT_EXPRESSION,
                            .location = parameter->node->location};
        checker->at.block = &input.fill;
        bench_fill_randomly(checker, parameter->operand, NULL, NULL,
                            input.array->id - owner->kernel->parameters.items[0]->id);
        packing_apply(checker, &input.fill, NULL);
        PUSH(checker->arena, bench->inputs, input);
    }
    checker->at.block = outer;
}

static Expr *check_count(Checker *checker, const Node *value) {
    checker->at.is_counting = true;
    const Operand *operand = check_value(checker, value);
    if (operand && operand->kind == OPERAND_NUMBER)
        operand = untyped_real(checker, operand->number->real, value->location);
    Expr *count = convert_to_type(checker, operand, type_of(SCALAR_F64, 1));
    checker->at.is_counting = false;
    return over_scalars(checker, count, value->location);
}

static void check_tolerance(Checker *checker, const Node *value, Bench *bench) {
    Expr *tolerance = convert_to_type(checker, check_value(checker, value), type_of(SCALAR_F64, 1));
    if (!tolerance) return;
    if (tolerance->op == OP_CONST && tolerance->value.f >= 0)
        bench->tolerance = tolerance->value.f;
    else
        checker_error(checker, value->location, "a tolerance must be a constant, and not negative");
}

static void check_setting(Checker *checker, const Node *entry, Bench *bench) {
    static const char *const names[] = {"flops", "bytes", "tolerance", "repeat"};
    if (strcmp(entry->text, "flops") == 0) {
        bench->flops = check_count(checker, entry->value);
    } else if (strcmp(entry->text, "bytes") == 0) {
        bench->bytes = check_count(checker, entry->value);
    } else if (strcmp(entry->text, "tolerance") == 0) {
        check_tolerance(checker, entry->value, bench);
    } else if (strcmp(entry->text, "repeat") == 0) {
        if (convert_to_constant(checker, check_value(checker, entry->value), "the count of 'repeat'", &bench->repeat) &&
            bench->repeat < 1)
            checker_error(checker, entry->value->location, "a bench must repeat at least once");
    } else {
        Suggestion suggestion = {.wanted = entry->text};
        for (int i = 0; i < COUNT_OF(names); i++) suggestion_offer(&suggestion, names[i]);
        checker_error(checker, entry->location, "unknown setting '%s'; there are repeat, flops, bytes and tolerance",
                      entry->text);
        checker_suggest(checker, entry->location, &suggestion);
    }
}

/* A scalar that the block gives cannot be used before that. One that it does not give may come from --set. */
static void declare_parameters(BenchCheck *check, const Node *node) {
    Checker *checker = check->checker;
    EACH (parameter, check->owner->parameters)
        if (!map_get_string(&checker->at.frame->names, (*parameter)->node->text))
            scope_declare(checker, (*parameter)->node, (*parameter)->operand);
    EACH (entry, node->items) {
        Symbol *symbol =
            (*entry)->kind == NODE_INPUT ? map_get_string(&checker->at.frame->names, (*entry)->text) : NULL;
        if (symbol) symbol->state = SYMBOL_UNSEEN;
    }
    EACH (symbol, checker->at.frame->symbols)
        if ((*symbol)->node->mode == VAR_VALUE && (*symbol)->state == SYMBOL_DONE && (*symbol)->operand)
            PUSH(checker->arena, check->bench.scalars, {(*symbol)->operand->expr->var, NULL});
}

static void check_entry(BenchCheck *check, const Node *entry) {
    if (!is_first_entry(check, entry)) return;
    if (entry->kind != NODE_INPUT) {
        check_setting(check->checker, entry, &check->bench);
        return;
    }
    Symbol *parameter = find_parameter(check, entry);
    if (!parameter) return;
    if (parameter->operand && parameter->node->mode == VAR_VALUE) check_scalar(check, entry, parameter);
    if (parameter->operand && parameter->node->mode != VAR_VALUE) check_array(check, entry, parameter->operand);
    parameter->state = SYMBOL_DONE;
}

static bool gives_scalar(const Checker *checker, const Node *entry) {
    const Symbol *symbol = entry->kind == NODE_INPUT ? map_get_string(&checker->at.frame->names, entry->text) : NULL;
    return symbol && symbol->node->mode == VAR_VALUE;
}

void bench_check(Checker *checker, const Node *node, const CheckedKernel *owner) {
    BenchCheck check = {checker, owner, .bench = {node->detail, .tolerance = -1, .location = node->location}};
    Position outside = checker->at;
    checker->at = (Position){.frame = &(Frame){.is_bench = true}, .block = &(Block){0}};
    declare_parameters(&check, node);
    Map listed = {0};
    EACH (entry, node->items) {
        if ((*entry)->kind == NODE_INPUT) map_put_string(checker->arena, &listed, (*entry)->text, *entry);
        if (gives_scalar(checker, *entry)) check_entry(&check, *entry);
    }
    add_random_inputs(checker, owner, &listed, &check.bench);
    EACH (entry, node->items)
        if (!gives_scalar(checker, *entry)) check_entry(&check, *entry);
    checker->at = outside;
    PUSH(checker->arena, owner->kernel->benches, check.bench);
}

void bench_add_default(Checker *checker, const CheckedKernel *owner) {
    bench_check(checker, &(Node){.kind = NODE_BENCH, .detail = ""}, owner);
}

static Expr *parse_constant(Context *context, const Var *parameter, const char *text) {
    const Node *node = parse_expression(context, arena_printf(context->arena, "--set %s", parameter->name), text);
    if (!node) return NULL;
    Checker *checker = checker_new(context, &(Machine){0});
    const Operand *value =
        convert_implicitly(checker, check_value(checker, node), type_plain(checker, parameter->type));
    return value ? value->expr : NULL;
}

bool front_bench_set(Context *context, const Kernel *kernel, Bench *bench, const char *name, const char *text) {
    Suggestion suggestion = {.wanted = name};
    EACH (scalar, bench->scalars) {
        suggestion_offer(&suggestion, scalar->parameter->name);
        if (strcmp(scalar->parameter->name, name) != 0) continue;
        Expr *value = parse_constant(context, scalar->parameter, text);
        if (value) scalar->value = value;
        return value;
    }
    report_error(context, kernel->location, "--set: '%s' has no by-value parameter '%s'", kernel->name, name);
    if (suggestion.best) report_note(context, kernel->location, "did you mean '%s'?", suggestion.best);
    return false;
}

bool front_bench_is_complete(Context *context, const Kernel *kernel, const Bench *bench) {
    Text names = {.arena = context->arena}, block = {.arena = context->arena};
    const char *first = NULL;
    EACH (scalar, bench->scalars) {
        if (scalar->value) continue;
        text_printf(&names, "%s'%s'", first ? ", " : "", scalar->parameter->name);
        text_printf(&block, "%s = ...; ", scalar->parameter->name);
        if (!first) first = scalar->parameter->name;
    }
    if (!first) return true;
    Location at = bench->location.source ? bench->location : kernel->location;
    report_error(context, at, "to run '%s', a value is needed for %s", kernel->name, text_string(&names));
    report_note(context, at, "write 'bench %s { %s}', or pass --set %s=VALUE", kernel->name, text_string(&block),
                first);
    return false;
}
