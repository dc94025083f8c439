# The parts that running a kernel may use. Generating code needs none of them.
AC_DEFUN([KGEN_OPTIONAL_PARTS], [])
AC_DEFUN([KGEN_SUMMARY], [])
