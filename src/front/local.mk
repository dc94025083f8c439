libcompiler_a_SOURCES += \
    src/front/arrays.c src/front/assignments.c src/front/ast.h src/front/bench_fills.c \
    src/front/benches.c src/front/builtins.c src/front/calls.c src/front/checker.c \
    src/front/checker.h src/front/choices.c src/front/convert.c src/front/exits.c \
    src/front/expressions.c src/front/externs.c src/front/front.h src/front/functions.c \
    src/front/globals.c src/front/half.c src/front/kernels.c src/front/limits.h \
    src/front/lists.c src/front/load.c src/front/loops.c src/front/operand.c \
    src/front/operand.h src/front/operators.c src/front/packing.c src/front/parser.h \
    src/front/program.c src/front/schedules.c src/front/scope.c src/front/sharing.c \
    src/front/statements.c src/front/storage.c src/front/syntax.c src/front/types.c \
    src/front/unrolling.c src/front/untyped.c
