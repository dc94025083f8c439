libcompiler_a_SOURCES += \
    src/passes/accumulate.c src/passes/alignment.c src/passes/branches.c src/passes/cpu.c src/passes/dead_code.c \
    src/passes/divisions.c src/passes/exits.c src/passes/horizontal.c src/passes/jam.c src/passes/name_values.c src/passes/narrow.c \
    src/passes/next.c src/passes/passes.h src/passes/promote.c src/passes/ramps.c src/passes/reductions.c \
    src/passes/registers.c src/passes/remarks.c src/passes/run.c src/passes/simplify.c src/passes/storage.c \
    src/passes/threads.c src/passes/transpose.c src/passes/unroll.c src/passes/unroll.h src/passes/vectorize.c \
    src/passes/widen.c src/passes/widen.h src/passes/widen_assign.c src/passes/widen_expr.c src/passes/zeroing.c
