# shellcheck shell=bash
# The runtime's own declarations of OpenCL and CUDA agree with the real headers: the constants' values, and the number
# and the sizes of each function's parameters.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"

# compare_with HEADER OURS LIST COMPILER...
compare_with() {
    cat >compare.cpp <<END
#define CL_TARGET_OPENCL_VERSION 120
#define __CUDA_API_VERSION_INTERNAL
#include <$1>
#include "$2"
template <class R, class... A, class S, class... B> constexpr bool alike(R (*)(A...), S (*)(B...)) {
    return sizeof(R) == sizeof(S) && ((sizeof(A) == sizeof(B)) && ...);
}
#define CONSTANT(name, value) static_assert(name == value, #name);
#define FUNCTION(name, result, parameters) static_assert(alike((decltype(&name))0, (result(*) parameters)0), #name);
$3_CONSTANTS(CONSTANT)
$3_FUNCTIONS(FUNCTION)
END
    "${@:4}" -std=c++17 -I"$top_srcdir/runtime" -c compare.cpp
    compared=yes
}

compared=no
if echo '#include <CL/cl_ext.h>' | c++ -w -E - >/dev/null 2>&1; then compare_with CL/cl_ext.h opencl_api.h KGEN_OPENCL c++; fi
if command -v nvcc >/dev/null; then compare_with cuda.h cuda_api.h KGEN_CUDA nvcc; fi
[ $compared = yes ] || skip "there is no C++ compiler with the headers of OpenCL or CUDA"
