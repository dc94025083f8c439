libcompiler_a_SOURCES += \
    src/schedule/cost.c src/schedule/cost.h src/schedule/cpu.h src/schedule/directive.c src/schedule/directive.h \
    src/schedule/distribute.c src/schedule/fuse.c src/schedule/loops.c src/schedule/loops.h src/schedule/modes.c \
    src/schedule/peel.c src/schedule/plan.c src/schedule/plan.h src/schedule/plan_lanes.c src/schedule/plan_shape.c \
    src/schedule/pragma.c src/schedule/shape.c src/schedule/shape_tiles.c src/schedule/shape_width.c \
    src/schedule/roll.c src/schedule/sift.c src/schedule/spread.c src/schedule/square.c src/schedule/stage.c
