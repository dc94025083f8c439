#include "front/checker.h"

Expr *half_widen(Context *context, Storage storage, Expr *bits) {
    (void)storage;
    return expr_convert(context, SCALAR_F32, bits);
}

Expr *half_narrow(Context *context, Storage storage, Expr *number) {
    (void)storage;
    return expr_convert(context, SCALAR_U16, number);
}
