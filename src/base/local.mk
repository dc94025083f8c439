libcompiler_a_SOURCES += \
    src/base/arena.c src/base/arena.h \
    src/base/context.c src/base/context.h \
    src/base/diagnostics.c src/base/diagnostics.h \
    src/base/list.c src/base/list.h \
    src/base/map.c src/base/map.h \
    src/base/text.c src/base/text.h \
    src/base/source.c src/base/source.h \
    src/base/spelling.c src/base/spelling.h
