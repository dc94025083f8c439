libcompiler_a_SOURCES += src/analysis/coverage.h src/analysis/dependence.h src/analysis/prove.h
