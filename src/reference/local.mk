libcompiler_a_SOURCES += \
    src/reference/cells.c src/reference/doubt.c src/reference/expressions.c src/reference/externs.c \
    src/reference/interpreter.h \
    src/reference/reference.c src/reference/reference.h src/reference/rounding.c src/reference/rounding.h
