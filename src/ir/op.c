#include "ir/op.h"

#include <string.h>

static const OpInfo infos[OP_COUNT] = {
#define OP(name, key, arity, kind, symbol) {key, arity, OP_KIND_##kind, symbol},
#include "ir/ops.def"
#undef OP
};

const OpInfo *op_info(Op op) {
    return &infos[op];
}

Op op_named(const char *key) {
    for (Op op = 0; op < OP_COUNT; op++)
        if (strcmp(infos[op].key, key) == 0) return op;
    return OP_NONE;
}

bool op_is_lanewise(Op op) {
    return infos[op].kind <= OP_KIND_CAST || op == OP_SELECT;
}
