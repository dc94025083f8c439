GPU_TESTS = tests/gpu/directives.sh tests/gpu/opencl.sh tests/gpu/opencl-launchers.sh tests/gpu/nvcc.sh \
    tests/gpu/hipcc.sh tests/gpu/on-card.sh
TESTS += $(GPU_TESTS)
