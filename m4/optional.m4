# The parts that running a kernel may use. Generating code needs none of them. kgenc looks for compilers and devices
# again each time that it runs, so that an installed tree can move; only PAPI and MPI change what is built.

# KGEN_PART(name, NAME, what it is for, test that sets kgen_found)
AC_DEFUN([KGEN_PART], [
  AC_ARG_WITH([$1], [AS_HELP_STRING([--without-$1], [leave out $3])])
  kgen_found=no
  AS_IF([test "x$with_$1" != xno], [$4])
  AS_IF([test "x$with_$1" = xyes && test "$kgen_found" = no], [AC_MSG_ERROR([--with-$1 was given, but it is missing])])
  kgen_have_$1=$kgen_found
  AM_CONDITIONAL([HAVE_$2], [test "$kgen_found" != no])
])

AC_DEFUN([KGEN_OPTIONAL_PARTS], [
  AC_SEARCH_LIBS([dlopen], [dl])
  AC_SEARCH_LIBS([pthread_create], [pthread])
  AC_ARG_VAR([FC], [Fortran compiler])
  AC_ARG_VAR([NVCC], [CUDA compiler])

  KGEN_PART([opencl], [OPENCL], [the tests and benchmarks of OpenCL], [
    AC_CHECK_HEADER([CL/cl.h], [AC_CHECK_LIB([OpenCL], [clGetPlatformIDs], [kgen_found=yes])], [],
      [#define CL_TARGET_OPENCL_VERSION 120])])
  KGEN_PART([cuda], [CUDA], [the tests and benchmarks of CUDA], [
    AC_PATH_PROG([NVCC], [nvcc], [], [$PATH$PATH_SEPARATOR${CUDA_HOME:-/usr/local/cuda}/bin])
    kgen_found=${NVCC:-no}])
  KGEN_PART([fortran], [FORTRAN], [the tests and benchmarks of Fortran], [
    AC_CHECK_PROGS([FC], [gfortran flang ifx])
    kgen_found=${FC:-no}])
  KGEN_PART([papi], [PAPI], [the PAPI probe], [AC_CHECK_HEADER([papi.h], [kgen_found=yes])])
  KGEN_PART([mpi], [MPI], [what uses MPI], [PKG_CHECK_MODULES([MPI], [mpi-c], [kgen_found=yes], [:])])
])

AC_DEFUN([KGEN_SUMMARY], [
  kgen_summary_line() {
    AS_IF([test "$[]2" = no], [printf '  %-14s no (%s)\n' "$[]1" "$[]3"], [printf '  %-14s %s\n' "$[]1" "$[]2"])
  }
  {
    printf '\n%s generates C, CUDA, OpenCL and Fortran. For running and measuring it found:\n' "$PACKAGE_STRING"
    kgen_summary_line C "$CC"
    kgen_summary_line OpenCL "$kgen_have_opencl" "ocl-icd-opencl-dev, and a driver such as pocl-opencl-icd"
    kgen_summary_line CUDA "$kgen_have_cuda" "nvcc, from the CUDA toolkit"
    kgen_summary_line Fortran "$kgen_have_fortran" gfortran
    kgen_summary_line PAPI "$kgen_have_papi" libpapi-dev
    kgen_summary_line MPI "$kgen_have_mpi" mpi-default-dev
    printf '\n'
  } >&AS_MESSAGE_FD
])
