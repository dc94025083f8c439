libcompiler_a_SOURCES += \
    src/gpu/alternate.c \
    src/gpu/bins.c \
    src/gpu/bound.c \
    src/gpu/directives.c \
    src/gpu/geometry.c \
    src/gpu/gpu.h \
    src/gpu/items.c \
    src/gpu/launch.c \
    src/gpu/launch.h \
    src/gpu/lower.c \
    src/gpu/map.c \
    src/gpu/map_tiles.c \
    src/gpu/narrow.c \
    src/gpu/nest.c \
    src/gpu/nest.h \
    src/gpu/partition.c \
    src/gpu/passes.h \
    src/gpu/plan.c \
    src/gpu/plan.h \
    src/gpu/rearrange.c \
    src/gpu/reduce.c \
    src/gpu/hoist.c src/gpu/streams.c src/gpu/rows.c \
    src/gpu/shape.c \
    src/gpu/shape.h \
    src/gpu/stage.c \
    src/gpu/storage.c \
    src/gpu/team.c \
    src/gpu/time_geometry.c src/gpu/time_pass.c src/gpu/time_pass.h \
    src/gpu/time_steps.c \
    src/gpu/timetile.c \
    src/gpu/timetile.h \
    src/gpu/wide.c
