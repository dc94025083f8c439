libcompiler_a_SOURCES += \
    src/stencil/blocks.c src/stencil/blocks.h src/stencil/box_kernel.c \
    src/stencil/box.c src/stencil/box.h src/stencil/passes.c src/stencil/plan.c src/stencil/plan.h \
    src/stencil/prefetch.c src/stencil/query.c src/stencil/rows.c src/stencil/stage.c src/stencil/stencil.c src/stencil/stencil.h \
    src/stencil/tiling.h src/stencil/timetile.c src/stencil/timetile.h src/stencil/views.c
