libcompiler_a_SOURCES += \
    src/passes/alignment.c src/passes/cpu.c src/passes/dead_code.c src/passes/next.c src/passes/passes.h \
    src/passes/promote.c src/passes/reductions.c src/passes/run.c src/passes/simplify.c src/passes/storage.c \
    src/passes/unroll.c src/passes/unroll.h src/passes/zeroing.c
