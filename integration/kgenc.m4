# serial 1

# KGENC_PROG([LEAST VERSION])
# Finds kgenc, or stops. A line @KGENC_RULES@ in Makefile.am then includes kgenc.mk, which needs GNU make.
AC_DEFUN([KGENC_PROG], [
  AC_ARG_VAR([KGENC], [the kernel compiler])
  AC_ARG_VAR([KGENCFLAGS], [options for the kernel compiler])
  AC_CHECK_PROG([KGENC], [kgenc], [kgenc])
  kgenc_datadir=`$KGENC --print-datadir 2>&AS_MESSAGE_LOG_FD`
  AS_IF([test ! -f "$kgenc_datadir/kgenc.mk"], [AC_MSG_ERROR([kgenc is not installed; put it on PATH, or set KGENC])])
  m4_ifnblank([$1], [
    kgenc_version=`$KGENC --version | sed 's/.* //'`
    AS_VERSION_COMPARE([$kgenc_version], [$1], [AC_MSG_ERROR([kgenc $1 or later is needed, not $kgenc_version])])])
  KGENC_RULES="include `AS_ECHO(["$kgenc_datadir"]) | sed 's/ /\\\\ /g'`/kgenc.mk"
  AC_SUBST([KGENC_RULES])
  m4_ifdef([AM_SUBST_NOTMAKE], [AM_SUBST_NOTMAKE([KGENC_RULES])])
])
