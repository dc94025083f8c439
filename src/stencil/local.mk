libcompiler_a_SOURCES += src/stencil/stencil.c src/stencil/stencil.h src/stencil/timetile.c src/stencil/timetile.h
