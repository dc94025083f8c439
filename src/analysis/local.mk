libcompiler_a_SOURCES += \
    src/analysis/bounds.c src/analysis/bounds.h src/analysis/coverage.c src/analysis/coverage.h \
    src/analysis/dependence.c src/analysis/dependence.h src/analysis/example.c src/analysis/example.h \
    src/analysis/facts.h src/analysis/facts_factors.c src/analysis/facts_numeric.c src/analysis/facts_symbolic.c src/analysis/meeting.c \
    src/analysis/precondition.c src/analysis/precondition.h src/analysis/prove.c src/analysis/prove.h \
    src/analysis/races.c src/analysis/races.h src/analysis/sharing.c src/analysis/sharing.h src/analysis/solver.c \
    src/analysis/solver.h src/analysis/survey.c src/analysis/survey.h src/analysis/variance.c src/analysis/variance.h
