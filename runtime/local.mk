# `kgenc build --exe` compiles these same files again, so kgenc carries their text.
RUNTIME_FILES = \
    runtime/affinity.c runtime/affinity.h \
    runtime/call.c runtime/chart.c runtime/chart.h \
    runtime/device.c runtime/device.h runtime/device_cpu.c \
    runtime/device_cuda.c runtime/cuda_api.h \
    runtime/device_opencl.c runtime/opencl_api.h \
    runtime/files.c runtime/kgen.h runtime/launch.c runtime/measure.c runtime/module.c runtime/npy.c runtime/nvml.c \
    runtime/peaks.c runtime/peaks.h \
    runtime/probe.c runtime/probe.h runtime/probe_energy.c runtime/probe_papi.c runtime/probe_temperature.c \
    runtime/inventory.c runtime/job.c runtime/job.h runtime/perform.c runtime/plan.c runtime/plan.h \
    runtime/plot.c runtime/records.c \
    runtime/runner.c runtime/runner.h runtime/table.c runtime/worker.c \
    runtime/support.c runtime/support.h runtime/value.c runtime/value.h runtime/words.c

lib_LIBRARIES += libkgen.a
libkgen_a_SOURCES = $(RUNTIME_FILES)
libkgen_a_CPPFLAGS = -D_GNU_SOURCE
libkgen_a_CFLAGS = $(AM_CFLAGS) -fPIC
if !HAVE_PAPI
libkgen_a_CPPFLAGS += -DKGEN_WITHOUT_PAPI
endif
include_HEADERS = runtime/kgen.h
COMPILER_LIBS += libkgen.a -lm

bin_PROGRAMS += kgen-run
kgen_run_SOURCES = runtime/main.c
kgen_run_LDADD = libkgen.a -lm

# Its paths are relative, so the installed tree can move.
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = kgen.pc
kgen.pc: runtime/kgen.pc.in Makefile
	$(AM_V_GEN)sed -e 's|@version[@]|$(VERSION)|' \
	    -e "s|@includedir_from_libdir[@]|$(call relative_path,$(libdir),$(includedir))|" \
	    $(srcdir)/runtime/kgen.pc.in >$@
CLEANFILES += kgen.pc
dist_man_MANS += man/kgen-run.1 man/libkgen.3
