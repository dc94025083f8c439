libcompiler_a_SOURCES += \
    src/ir/dump.c src/ir/dump.h src/ir/evaluate.c src/ir/evaluate.h src/ir/expr.c src/ir/expr.h src/ir/fold.c \
    src/ir/foreign.h src/ir/half.c src/ir/half.h src/ir/kernel.c src/ir/kernel.h src/ir/linear.c src/ir/linear.h \
    src/ir/machine.h src/ir/nest.c src/ir/nest.h src/ir/op.c src/ir/op.h src/ir/ops.def src/ir/ops_gpu.def \
    src/ir/query.c src/ir/stmt.c src/ir/stmt.h src/ir/type.c src/ir/type.h src/ir/var.c src/ir/var.h \
    src/ir/verify.c src/ir/verify.h src/ir/walk.c src/ir/walk.h
