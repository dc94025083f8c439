#ifndef INFINITY /* There is no C library. Link with your own of these functions, if a kernel calls one. */
#define KGEN_OF_1(name) double name(double); float name##f(float)
#define KGEN_OF_2(name) double name(double, double); float name##f(float, float)
KGEN_OF_1(fabs); KGEN_OF_1(sqrt); KGEN_OF_1(floor); KGEN_OF_1(ceil); KGEN_OF_1(trunc); KGEN_OF_1(round);
KGEN_OF_1(exp); KGEN_OF_1(exp2); KGEN_OF_1(log); KGEN_OF_1(log2); KGEN_OF_1(log10); KGEN_OF_1(erf);
KGEN_OF_1(sin); KGEN_OF_1(cos); KGEN_OF_1(tan); KGEN_OF_1(asin); KGEN_OF_1(acos); KGEN_OF_1(atan);
KGEN_OF_1(sinh); KGEN_OF_1(cosh); KGEN_OF_1(tanh); KGEN_OF_1(asinh); KGEN_OF_1(acosh); KGEN_OF_1(atanh);
KGEN_OF_2(fmod); KGEN_OF_2(copysign); KGEN_OF_2(pow); KGEN_OF_2(atan2);
double fma(double, double, double);
float fmaf(float, float, float);
#define INFINITY (1.0f / 0.0f)
#define NAN (0.0f / 0.0f)
#endif
