# autoreconf -i && ./configure && make
AC_INIT([demo], [1.0])
AM_INIT_AUTOMAKE([foreign])
AC_PROG_CC
KGENC_PROG([0.1])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
