bin_PROGRAMS += kgenc
kgenc_LDADD = $(COMPILER_LIBS)
kgenc_SOURCES = src/cli/main.c src/cli/commands.h src/cli/options.c src/cli/options.h \
    src/cli/generate.c src/cli/depfile.c src/cli/depfile.h src/cli/output.c src/cli/output.h
kgenc_SOURCES += src/cli/run.c src/cli/build.c src/cli/compare.c src/cli/config.c src/cli/tune.c
kgenc_SOURCES += src/cli/check.c
kgenc_SOURCES += src/cli/explain.c
dist_man_MANS += man/kgenc.1
