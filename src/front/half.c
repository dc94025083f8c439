/* f16 and bf16 are held as u16, and converted in lanes of 32 bits. */
#include "front/checker.h"

Expr *half_widen(Context *context, Storage storage, Expr *bits) {
    Op op = storage == STORAGE_F16 ? OP_FROM_F16 : OP_FROM_BF16;
    bool is_fresh = bits->op == OP_CONVERT && bits->args[0]->op == (storage == STORAGE_F16 ? OP_TO_F16 : OP_TO_BF16);
    return expr_cast(context, op, SCALAR_F32, is_fresh ? bits->args[0] : expr_convert(context, SCALAR_U32, bits));
}

/* An inexact f32 is made odd, so that it cannot pass for a tie when it is rounded again. */
static Expr *rounded_to_odd(Checker *checker, Expr *number) {
    Context *context = checker->context;
    number = checker_share(checker, "wide", number);
    Expr *nearest = checker_share(checker, "nearest", expr_convert(context, SCALAR_F32, number));
    Expr *back = expr_convert(context, SCALAR_F64, nearest);
    Expr *is_above =
        expr_binary(context, OP_GT, expr_unary(context, OP_ABS, back), expr_unary(context, OP_ABS, number));
    Expr *truncated = expr_sub(context, expr_cast(context, OP_BITCAST, SCALAR_U32, nearest),
                               expr_convert(context, SCALAR_U32, is_above));
    Expr *is_inexact = expr_convert(context, SCALAR_U32, expr_binary(context, OP_NE, back, number));
    return expr_cast(context, OP_BITCAST, SCALAR_F32, expr_binary(context, OP_OR, truncated, is_inexact));
}

Expr *half_narrow(Checker *checker, Storage storage, Expr *number) {
    if (number->type.scalar == SCALAR_F64) number = rounded_to_odd(checker, number);
    Expr *bits = expr_cast(checker->context, storage == STORAGE_F16 ? OP_TO_F16 : OP_TO_BF16, SCALAR_U32, number);
    return expr_convert(checker->context, SCALAR_U16, bits);
}
