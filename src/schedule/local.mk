libcompiler_a_SOURCES += \
    src/schedule/cost.c src/schedule/cost.h src/schedule/cpu.h src/schedule/directive.c src/schedule/directive.h \
    src/schedule/distribute.c src/schedule/fuse.c src/schedule/loops.c src/schedule/loops.h src/schedule/modes.c \
    src/schedule/peel.c src/schedule/pragma.c src/schedule/plan.c src/schedule/plan.h src/schedule/plan_lanes.c \
    src/schedule/plan_shape.c src/schedule/spread.c src/schedule/square.c src/schedule/stage.c
libcompiler_a_SOURCES += \
    src/analysis/facts.h src/analysis/facts_numeric.c src/analysis/facts_symbolic.c src/analysis/sharing.c \
    src/analysis/sharing.h src/analysis/variance.c src/analysis/variance.h
