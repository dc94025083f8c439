EXTRA_PROGRAMS += bench/race
bench_race_SOURCES = bench/race.c
bench_race_LDADD = $(COMPILER_LIBS)
EXTRA_DIST += bench/plain.c bench/compiler.py bench/race.py
include bench/fortran/local.mk
include bench/gpu/local.mk
EXTRA_DIST += bench/extra bench/peers
