/* `extern fn`. */
#include "front/checker.h"

#include <ctype.h>
#include <string.h>

static bool check_scalar(Checker *checker, const Node *type_node, VarKind mode, Scalar *scalar) {
    const DataType *type = type_check(checker, type_node);
    if (!type) return false;
    *scalar = type->type.scalar;
    if (mode == VAR_VALUE && !type->rank && !type->structure && !type->storage && type->type.lanes == 1) return true;
    return checker_error(checker, type_node->location,
                         "an 'extern fn' takes and gives only bools, integers, f32 and f64, by value");
}

/* The name goes into an #include as it is. */
static bool check_header(Checker *checker, const Node *origin, Extern *function) {
    if (strcmp(origin->text, "from") != 0)
        return checker_error(checker, origin->location, "expected 'from' or ';', not '%s'", origin->text);
    function->header = origin->value->text;
    function->source = map_get(&checker->ast->headers, origin);
    bool is_plain = *function->header && !strstr(function->header, "//");
    for (const char *at = function->header; *at; at++) is_plain &= isalnum((unsigned char)*at) || strchr("_-+./ ", *at);
    return is_plain || checker_error(checker, origin->value->location,
                                     "a header's name may hold only letters, digits, spaces and '_-+./'");
}

const Extern *extern_declare(Checker *checker, const Node *node) {
    Extern *function = NEW(checker->arena, Extern);
    *function = (Extern){node->text, .location = node->location};
    if (!node->type)
        return checker_error(checker, node->location,
                             "an 'extern fn' needs a result, which is all that a call of it may change");
    if (node->items.count > MAX_EXTERN_PARAMETERS)
        return checker_refuse_limit(checker, node->location, "parameters of an 'extern fn'", MAX_EXTERN_PARAMETERS);
    bool is_sound = true;
    EACH (parameter, node->items) {
        PUSH(checker->arena, function->parameters, SCALAR_VOID);
        is_sound &= check_scalar(checker, (*parameter)->type, (*parameter)->mode, &LAST(function->parameters));
    }
    is_sound &= check_scalar(checker, node->type, VAR_VALUE, &function->result);
    if (node->value) is_sound &= check_header(checker, node->value, function);
    if (!is_sound) return NULL;
    PUSH(checker->arena, checker->program->externs, function);
    return function;
}

static Expr *call_for_lane(Context *context, const Extern *function, Expr *const *args, int lane, Location location) {
    Expr *call = expr_new(context, OP_CALL, type_of(function->result, 1), function->parameters.count, args);
    for (int i = 0; i < call->count; i++) call->args[i] = expr_slice(context, args[i], lane, 1);
    call->callee = function;
    call->location = location;
    return call;
}

/* With vectors, it is called for each lane. */
const Operand *extern_call(Checker *checker, Symbol *symbol, const Operand *const *arguments, Location location) {
    global_resolve(checker, symbol);
    const Extern *function = symbol->external;
    if (symbol->state == SYMBOL_IN_PROGRESS)
        return checker_insist(checker, location, "'%s' is defined in terms of itself", symbol->node->text);
    if (!function) return NULL;
    Expr *args[MAX_EXTERN_PARAMETERS], *calls[MAX_USER_LANES];
    int lanes = 1;
    for (int i = 0; i < function->parameters.count; i++) {
        if (arguments[i] && lanes == 1) lanes = operand_lanes(arguments[i]);
        args[i] = convert_to_type(
            checker, arguments[i],
            type_of(function->parameters.items[i], arguments[i] && operand_lanes(arguments[i]) > 1 ? lanes : 1));
        if (!args[i]) return NULL;
    }
    if (lanes == 1) return operand_of(checker, call_for_lane(checker->context, function, args, 0, location), location);
    for (int i = 0; i < function->parameters.count; i++)
        args[i] = checker_share(checker, symbol->node->items.items[i]->text, args[i]);
    for (int lane = 0; lane < lanes; lane++)
        calls[lane] = call_for_lane(checker->context, function, args, lane, location);
    return operand_of(checker, expr_new(checker->context, OP_VECTOR, type_of(function->result, lanes), lanes, calls),
                      location);
}
