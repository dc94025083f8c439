libcompiler_a_SOURCES += \
    src/schedule/directive.c src/schedule/directive.h src/schedule/fuse.c src/schedule/loops.c \
    src/schedule/loops.h
libcompiler_a_SOURCES += src/analysis/facts_symbolic.c src/analysis/facts.h src/analysis/facts_numeric.c
