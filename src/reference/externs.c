/* Calls of an `extern fn`. The interpreter knows some of the C library's; at any other it gives up. */
#include "ir/evaluate.h"
#include "reference/interpreter.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* Nothing is promised of these functions, so this is what their implementations commonly keep to. */
enum { ALLOWED_ULPS = 16 };

typedef struct {
    const char *name;
    double (*unary)(double);
    double (*binary)(double, double);
    double least_size; /* beside its zeros, the error is that of a result this large */
} Known;

static const Known known_functions[] = {
    {"j0", j0, NULL, 1},       {"j1", j1, NULL, 1},         {"y0", y0, NULL, 1},         {"y1", y1, NULL, 1},
    {"cbrt", cbrt, NULL, 0},   {"erfc", erfc, NULL, 0},     {"expm1", expm1, NULL, 0},   {"log1p", log1p, NULL, 0},
    {"hypot", NULL, hypot, 0}, {"tgamma", tgamma, NULL, 0}, {"lgamma", lgamma, NULL, 1}, {"fdim", NULL, fdim, 0},
};

static const Known *find_known(const Extern *function) {
    if (function->source || (function->header && strcmp(function->header, "math.h") != 0) ||
        !scalar_is_float(function->result))
        return NULL;
    EACH (scalar, function->parameters)
        if (*scalar != function->result) return NULL;
    for (const Known *known = known_functions; known < known_functions + COUNT_OF(known_functions); known++) {
        size_t length = strlen(known->name);
        if (strncmp(function->name, known->name, length) != 0 || function->parameters.count != (known->unary ? 1 : 2))
            continue;
        if (!function->name[length] || strcmp(function->name + length, "f") == 0) return known;
    }
    return NULL;
}

static double apply(const Known *known, double a, double b) {
    return known->unary ? known->unary(a) : known->binary(a, b);
}

Number interpret_call(Interpreter *interpreter, const Expr *call) {
    const Known *known = find_known(call->callee);
    if (!known) interpreter_give_up(interpreter);
    Number a = interpret_expr(interpreter, call->args[0], 0);
    Number b = call->count > 1 ? interpret_expr(interpreter, call->args[1], 0) : (Number){0};
    double result = apply(known, a.value.f, b.value.f), moved = 0;
    for (int corner = 0; corner < 4 && a.error + b.error > 0; corner++) {
        double other =
            apply(known, a.value.f + (corner & 1 ? a.error : -a.error), b.value.f + (corner & 2 ? b.error : -b.error));
        moved = isfinite(other - result) ? fmax(moved, fabs(other - result)) : INFINITY;
    }
    bool is_single = call->type.scalar == SCALAR_F32;
    double size = isfinite(result) ? fmax(fmax(fabs(result), known->least_size), is_single ? FLT_MIN : DBL_MIN) : 0;
    return (Number){value_normalize(call->type.scalar, (Value){.f = result}),
                    moved + ALLOWED_ULPS * (is_single ? FLT_EPSILON : DBL_EPSILON) * size};
}
