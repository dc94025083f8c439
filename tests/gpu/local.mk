GPU_TESTS = tests/gpu/directives.sh tests/gpu/opencl.sh tests/gpu/opencl-launchers.sh tests/gpu/nvcc.sh \
    tests/gpu/hipcc.sh tests/gpu/on-card.sh
TESTS += $(GPU_TESTS)
EXTRA_DIST += $(GPU_TESTS) tests/gpu/language.kdl tests/gpu/schedules.kdl tests/gpu/stencils.kdl \
    tests/gpu/launchers.kdl tests/gpu/launchers.c tests/gpu/launchers.cu tests/gpu/launchers.h
