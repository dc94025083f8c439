RUNTIME_TESTS = tests/runtime/runner.py tests/runtime/probes.py tests/runtime/building.py tests/runtime/targets.py \
    tests/runtime/cuda.py tests/runtime/declarations.sh tests/runtime/on-gpu.sh
TESTS += $(RUNTIME_TESTS)

if HAVE_CMOCKA
check_PROGRAMS += tests/runtime/measure
TESTS += tests/runtime/measure
tests_runtime_measure_CPPFLAGS = $(AM_CPPFLAGS) $(CMOCKA_CFLAGS)
tests_runtime_measure_LDFLAGS = -Wl,--wrap=clock_gettime
tests_runtime_measure_LDADD = libkgen.a $(CMOCKA_LIBS) -lm
endif

if HAVE_OPENCL
check_PROGRAMS += tests/runtime/own_queue
tests_runtime_own_queue_LDADD = libkgen.a -lOpenCL -lm
endif
