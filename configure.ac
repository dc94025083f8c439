AC_INIT([kgenc], [0.1.0])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_SUBST([ARFLAGS], [${ARFLAGS-cr}])
AM_PROG_AR
AC_PROG_RANLIB
AC_PROG_LEX([noyywrap])
AC_PROG_YACC

PKG_CHECK_MODULES([YAML], [yaml-0.1])
PKG_CHECK_MODULES([JANSSON], [jansson])
PKG_CHECK_MODULES([ISL], [isl])
# isl asks for -lgmp, but Debian's package of it does not bring that.
AC_CHECK_LIB([isl], [isl_ctx_alloc], [:], [AC_MSG_ERROR([cannot link with $ISL_LIBS; is libgmp-dev installed?])], [$ISL_LIBS])
PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])
AC_CACHE_CHECK([for Python 3 with NumPy], [ac_cv_path_PYTHON],
  [AC_PATH_PROGS_FEATURE_CHECK([PYTHON], [python3],
    ["$ac_path_PYTHON" -c 'import numpy' 2>/dev/null && ac_cv_path_PYTHON=$ac_path_PYTHON ac_path_PYTHON_found=:],
    [ac_cv_path_PYTHON=python3])])
AC_SUBST([PYTHON], [$ac_cv_path_PYTHON])

KGEN_OPTIONAL_PARTS

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

KGEN_SUMMARY
