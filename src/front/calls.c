/* Calls. A function's body is checked in a frame where each parameter names its argument, or a `let` of it. */
#include "front/checker.h"

#include "ir/linear.h"

#include <string.h>

static bool writes(const Node *parameter) {
    return parameter->mode == VAR_OUT || parameter->mode == VAR_INOUT;
}

/* A variable does not hide a function of the same name, as it could not be called. */
static Symbol *find_callee(const Checker *checker, const char *name) {
    Symbol *symbol = scope_find(checker, name), *global = map_get_string(&checker->globals, name);
    if (symbol && symbol != global && symbol->operand && symbol->operand->kind == OPERAND_TYPE) return symbol;
    if (global &&
        (global->node->kind == NODE_FN || global->node->kind == NODE_EXTERN || global->node->kind == NODE_STRUCT))
        return global;
    return builtin_exists(name) ? NULL : symbol;
}

static void note_changed(Checker *checker, const Node *argument) {
    while (argument->kind == NODE_INDEX || argument->kind == NODE_MEMBER) argument = argument->left;
    Symbol *symbol = argument->kind == NODE_NAME ? scope_find(checker, argument->text) : NULL;
    if (symbol) PUSH(checker->arena, checker->at.changing, symbol);
}

void call_note_changes(Checker *checker, const Node *expression) {
    if (!expression) return;
    const Node *parts[] = {expression->left, expression->right, expression->body};
    for (int i = 0; i < COUNT_OF(parts); i++) call_note_changes(checker, parts[i]);
    EACH (item, expression->items) call_note_changes(checker, *item);
    if (expression->kind != NODE_CALL || expression->left->kind != NODE_NAME) return;
    const Symbol *callee = map_get_string(&checker->globals, expression->left->text);
    if (!callee || callee->node->kind != NODE_FN) return;
    for (int i = 0; i < expression->items.count && i < callee->node->items.count; i++)
        if (writes(callee->node->items.items[i])) note_changed(checker, expression->items.items[i]);
}

static void *refuse_argument(Checker *checker, const Node *parameter, const DataType *type, const Operand *argument) {
    checker_error(checker, argument->location, "expected %s, not %s", type_spelling(checker, type),
                  operand_description(checker, argument));
    checker_note(checker, parameter->location, "for this parameter");
    return NULL;
}

/* A function may take the start of an array, but not where it names a size of its own. */
static bool shape_suits(Checker *checker, const DataType *formal, const DataType *actual) {
    if (formal->rank != actual->rank) return false;
    for (int d = 0; d < formal->rank; d++) {
        int64_t spare;
        bool is_known = linear_difference(checker->context, checker_expand_lets(checker, actual->extents[d]),
                                          formal->extents[d], &spare);
        if (is_known && (spare < 0 || (spare > 0 && formal->has_fixed_shape))) return false;
    }
    return true;
}

static const Operand *bind_array(Checker *checker, const Node *parameter, const DataType *type,
                                 const Operand *argument) {
    if (argument->kind == OPERAND_LIST && !type->structure && !type->storage && type->type.scalar != SCALAR_BOOL)
        argument = list_as_array(checker, argument, type->type.scalar);
    else if (argument->kind == OPERAND_LIST)
        argument = list_as_array(checker, argument, argument->list->type->type.scalar);
    if (!argument) return NULL;
    const DataType *actual = operand_type(checker, argument);
    if (!type_same_elements(type, actual) || !shape_suits(checker, type, actual))
        return refuse_argument(checker, parameter, type, argument);
    return array_rebased(checker, array_pinned(checker, argument), type);
}

static const Operand *bind(Checker *checker, const Node *parameter, const DataType *type, const Operand *argument) {
    if (!argument || !type || (writes(parameter) && !scope_check_writable(checker, argument))) return NULL;
    if (type->rank) return bind_array(checker, parameter, type, argument);
    if (!writes(parameter)) {
        const Operand *value = convert_implicitly(checker, argument, type);
        return value ? storage_declare(checker, parameter->text, argument->location, VAR_VALUE, type, value) : NULL;
    }
    if (argument->kind == OPERAND_ARRAY && argument->view->is_slice) argument = convert_to_value(checker, argument);
    if (!argument) return NULL;
    if (operand_is_array(argument) || !type_same_elements(type, operand_type(checker, argument)))
        return refuse_argument(checker, parameter, type, argument);
    return array_pinned(checker, argument);
}

static bool is_by_value(const Node *parameter) {
    return parameter->mode == VAR_VALUE;
}

/* The parameters by value come first, because the shapes of the others may use them. */
static bool bind_parameters(Checker *checker, Frame *callee, const Operand *const *arguments) {
    bool is_sound = true;
    for (int pass = 0; pass < 2; pass++)
        for (int i = 0; i < callee->function->items.count; i++) {
            const Node *parameter = callee->function->items.items[i];
            if (is_by_value(parameter) != (pass == 0)) continue;
            checker->at.frame = callee;
            const DataType *type = function_parameter_type(checker, parameter);
            checker->at.frame = callee->caller;
            const Operand *bound = bind(checker, parameter, type, arguments[i]);
            checker->at.frame = callee;
            scope_declare(checker, parameter, bound);
            is_sound &= bound != NULL;
        }
    return is_sound;
}

static const Operand *inline_call(Checker *checker, Symbol *function, const Node *call,
                                  const Operand *const *arguments) {
    Position outside = checker->at;
    Frame frame = {outside.frame, call->location, .function = function->node, .outer_loop = outside.loop};
    SymbolState state = function->state;
    function->state = SYMBOL_IN_PROGRESS;
    checker->at.call_depth++;
    checker->at.frame = &frame;
    bool is_bound = bind_parameters(checker, &frame, arguments);
    const Operand *result = is_bound ? function_body(checker) : NULL;
    checker->at = outside;
    function->state = is_bound && !outside.is_dead ? SYMBOL_DONE : state;
    return operand_at(checker, result, call->location, NULL);
}

static const Operand *call_function(Checker *checker, Symbol *function, const Node *call) {
    NodeList parameters = function->node->items;
    function->is_used = true;
    if (!check_argument_count(checker, call, parameters.count)) {
        checker_note(checker, function->node->location, "it is declared here");
        return NULL;
    }
    const Operand **arguments = NEW_ARRAY(checker->arena, const Operand *, parameters.count);
    for (int i = 0; i < parameters.count; i++)
        arguments[i] =
            (is_by_value(parameters.items[i]) ? check_argument : check_operand)(checker, call->items.items[i]);
    if (function->node->kind == NODE_EXTERN) return extern_call(checker, function, arguments, call->location);
    if (function->state == SYMBOL_IN_PROGRESS)
        return checker_insist(checker, call->location,
                              "'%s' calls itself, but functions are inlined and cannot recurse", function->node->text);
    if (checker->at.call_depth == MAX_CALL_DEPTH)
        return checker_refuse_limit(checker, call->location, "nested calls", MAX_CALL_DEPTH);
    return inline_call(checker, function, call, arguments);
}

static const Operand *call_unknown(Checker *checker, const Node *call) {
    if (builtin_exists(call->left->text)) return builtin_call(checker, call);
    if (checker->at.frame->is_bench && strcmp(call->left->text, "random") == 0)
        return checker_error(checker, call->location, "'random(low, high)' must be the whole value of an array");
    scope_refuse_name(checker, call->left, true);
    return NULL;
}

const Operand *check_call(Checker *checker, const Node *call) {
    const Operand *callee;
    Symbol *symbol = call->left->kind == NODE_NAME ? find_callee(checker, call->left->text) : NULL;
    if (call->left->kind == NODE_NAME && !symbol) return call_unknown(checker, call);
    NodeKind kind = symbol ? symbol->node->kind : NODE_TYPE;
    if (kind == NODE_FN || kind == NODE_EXTERN) return call_function(checker, symbol, call);
    if (kind == NODE_KERNEL)
        return checker_insist(checker, call->left->location, "a kernel cannot be called; make '%s' a 'fn'",
                              call->left->text);
    callee = check_operand(checker, call->left);
    if (!callee) return NULL;
    if (callee->kind == OPERAND_TYPE) return builtin_construct(checker, callee->type, call);
    checker_error(checker, callee->location, "only a function or a type can be called, not %s",
                  operand_description(checker, callee));
    if (operand_is_array(callee)) checker_note(checker, callee->location, "subscripts go in brackets: 'a[i]'");
    return NULL;
}
