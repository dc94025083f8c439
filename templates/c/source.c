/* {{banner}} */
{{prologue}}
#ifdef __FAST_MATH__ /* which would lose NaNs, infinities and the exact steps of the math functions */
#ifdef __clang__
#pragma float_control(precise, on)
#else
#pragma GCC optimize("no-fast-math")
#endif
#endif
{{#is_strict}}
/* Every operation is rounded on its own. gcc ignores the standard's pragma. */
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC optimize("fp-contract=off")
#else
#pragma STDC FP_CONTRACT OFF
#endif
{{/is_strict}}
{{^is_strict}}
/* A multiply and an add may fuse. */
#if defined(__clang__)
#pragma clang fp contract(fast)
#elif defined(__GNUC__) && defined(__STRICT_ANSI__)
#pragma GCC optimize("fp-contract=fast")
#endif
{{/is_strict}}
#ifdef __GNUC__
/* These warnings are about absent OpenMP, and about tests that are idle only for some values of a param. */
#pragma GCC diagnostic ignored "-Wunknown-pragmas"
#pragma GCC diagnostic ignored "-Wtautological-compare"
#pragma GCC diagnostic ignored "-Wtype-limits"
#define KGEN_COLD __attribute__((cold, noinline))
#define KGEN_NOINLINE __attribute__((noinline))
#else
#define KGEN_COLD
#define KGEN_NOINLINE
#endif

{{^standalone}}
#include "{{stem}}.h"

{{/standalone}}
{{#has_mpi}}
#include <mpi.h>
{{/has_mpi}}
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#if __STDC_HOSTED__
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#elif defined(__has_include)
#if __has_include(<math.h>)
#include <math.h>
#endif
#endif
{{^prelude}}
{{>c/bare_math.h}}
{{/prelude}}
{{#standalone}}{{#structs}}
{{structs}}{{/structs}}{{/standalone}}#ifdef _OPENMP
#include <omp.h>
#endif
{{#prelude}}

{{prelude}}
{{>c/vector_prelude.h}}
{{#isas}}{{#attribute}}#define KGEN_{{ISA}} {{attribute}}
{{/attribute}}{{/isas}}{{/prelude}}{{#helpers}}
{{helpers}}{{/helpers}}{{#dispatches}}
{{>c/dispatch.c}}{{/dispatches}}{{#has_mpi}}
{{>mpi/support.c}}{{/has_mpi}}{{#entries}}
{{>c/entry.c}}{{/entries}}{{#parts}}
{{#tables}}
{{tables}}
{{/tables}}
{{text}}
{{export}}{{/parts}}{{epilogue}}