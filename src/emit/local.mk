libcompiler_a_SOURCES += \
    src/emit/entry_checks.h src/emit/generate.h src/emit/isa.h src/emit/layout.h src/emit/names.h \
    src/emit/printer.h src/emit/spell.h src/emit/table.h src/emit/template.h src/passes/split_vectors.h
