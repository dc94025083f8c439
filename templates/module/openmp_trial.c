/* Builds with -fopenmp only if the compiler has OpenMP's header and library. */
#ifndef KGEN_WITHOUT_OPENMP
#include <omp.h>
#endif

int kgen_trial(void);

int kgen_trial(void) {
#ifndef KGEN_WITHOUT_OPENMP
    return omp_get_max_threads();
#else
    return 1;
#endif
}
