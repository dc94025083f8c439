libcompiler_a_SOURCES += \
    src/base/file.c src/base/file.h \
    src/emit/c/emit_c.c src/emit/c/emit_c.h \
    src/emit/c/function.c src/emit/c/function.h \
    src/emit/c/mpi.c src/emit/c/mpi.h \
    src/emit/embedded.h \
    src/emit/entry_checks.c src/emit/entry_checks.h \
    src/emit/generate.c src/emit/generate.h src/emit/targets.c \
    src/emit/isa.c src/emit/isa.h \
    src/emit/layout.c src/emit/layout.h \
    src/emit/names.c src/emit/names.h \
    src/emit/precedence.c src/emit/precedence.h \
    src/emit/print_expr.c src/emit/print_stmt.c src/emit/printer.h \
    src/emit/print_vector.c src/emit/print_vector.h \
    src/emit/selector.c src/emit/selector.h \
    src/emit/spell.c src/emit/spell.h \
    src/emit/table.c src/emit/table.h \
    src/emit/template.c src/emit/template.h \
    src/ir/ops_split.def src/passes/split_vectors.h src/passes/split/splitter.h \
    src/passes/split/expressions.c src/passes/split/idioms.c src/passes/split/masks.c src/passes/split/memory.c \
    src/passes/split/prepare.c src/passes/split/statements.c
libcompiler_a_SOURCES += src/emit/foreign.c src/emit/foreign.h
