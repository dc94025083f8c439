EXTRA_PROGRAMS += bench/race
bench_race_SOURCES = bench/race.c
bench_race_LDADD = $(COMPILER_LIBS)
