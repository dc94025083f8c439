"""Names that are free in KDL but mean something on a target, or clash with each other there."""

AWKWARD = """
int float double char long short signed unsigned void auto register static const_ volatile restrict inline switch case
default do goto enum union typedef sizeof class template this new delete namespace operator private public try catch
and or not xor asm typeof main errno NULL EOF NAN INFINITY M_PI INT_MAX assert linux unix I complex stdin stderr
int64_t uint8_t size_t y0 y1 j0 j1 gamma fabs fmaf fminf sqrtf expf malloc free abort memcpy memset printf
local global constant kernel_ half uint ulong uchar float4 int2 barrier get_global_id get_local_id pipe read_only
threadIdx blockIdx blockDim gridDim warpSize dim3 stream queue status error context device cudaSuccess
real integer logical character end module function subroutine contains use only implicit none result call cycle exit
then block stop kind size sum merge iand ior ieor ishft shiftl shifta huge transfer modulo sign aint anint count
allocate associate value target pointer c_int c_float c_double c_bool c_int64_t c_loc int64 real32 omp_lib dimension
x X n N i j k I_ J K tmp t0 t1 v0 mask lane acc old buffer i_1 x_1 X_1 a_next _ _x __x x_ x__y _1 _Bool __global__
align unroll flops bytes tolerance texture stride colmajor split tile order parallel vectorize stage from at into
KGEN_FAIL kgen_fail kgen_isa f32x8_t
""".split() + ["a_name_that_is_longer_than_the_sixty_three_characters_of_fortran_" + end for end in ("a", "A", "b")]
