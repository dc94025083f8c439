libcompiler_a_SOURCES += \
    src/emit/fortran/declarations.c src/emit/fortran/expressions.c src/emit/fortran/fortran.h \
    src/emit/fortran/fuse.c src/emit/fortran/lanes.c src/emit/fortran/lanes.h \
    src/emit/fortran/lines.c src/emit/fortran/lines.h src/emit/fortran/module.c src/emit/fortran/sequence.c \
    src/emit/fortran/sequence.h src/emit/fortran/statements.c src/emit/fortran/subscripts.c src/emit/fortran/writer.h
