libcompiler_a_SOURCES += \
    src/check/arrays.c src/check/arrays.h src/check/candidate_run.c src/check/candidates.c \
    src/check/check.c src/check/check.h src/check/compare.c src/check/compare.h \
    src/check/expectation.c src/check/jobs.c src/check/launcher.c src/check/plan.h \
    src/check/recording.c src/check/recording.h src/check/report.c src/check/sizes.c \
    src/check/sizes.h src/check/trial.h src/check/worker.c
