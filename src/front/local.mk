libcompiler_a_SOURCES += src/front/front.h
