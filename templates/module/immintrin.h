/* Stands in for GCC's <immintrin.h> when kgenc itself compiles a kernel. Reading all of that header takes three times
 * as long as compiling a small kernel, so this reads only the families that the ISA tables enable. */
#if defined(__clang__) || defined(__INTEL_COMPILER) || defined(__NVCOMPILER) || __GNUC__ < 12 || __GNUC__ > 15
#pragma GCC system_header
#include_next <immintrin.h>
#elif !defined(_IMMINTRIN_H_INCLUDED)
#define _IMMINTRIN_H_INCLUDED
#define _X86GPRINTRIN_H_INCLUDED
/* Each of these needs types from those before it. */
#include <smmintrin.h>
#include <avxintrin.h>
#include <avx2intrin.h>
#include <f16cintrin.h>
#include <fmaintrin.h>
#include <bmiintrin.h>
#include <bmi2intrin.h>
{{#has_avx512}}
#include <avx512fintrin.h>
#include <avx512cdintrin.h>
#include <avx512vlintrin.h>
#include <avx512bwintrin.h>
#include <avx512dqintrin.h>
#include <avx512vlbwintrin.h>
#include <avx512vldqintrin.h>
{{/has_avx512}}
#endif
