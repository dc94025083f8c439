libcompiler_a_SOURCES += \
    src/emit/tuning.c src/emit/tuning.h \
    src/tune/batch.c src/tune/build.c src/tune/workload.c src/tune/workload.h \
    src/tune/lab.c src/tune/lab.h src/tune/measure.c src/tune/race.c \
    src/tune/journal.c src/tune/journal.h \
    src/tune/model.c src/tune/search.c src/tune/search.h src/tune/space.c src/tune/space.h \
    src/tune/replay.c src/tune/report.c src/tune/tune.c src/tune/tune.h \
    src/tune/tuned.c src/tune/tuned.h
dist_man_MANS += man/kgenc-tune.1
