# A test is a program, a shell script or a Python script. Exit status 77 skips it.
TEST_EXTENSIONS = .sh .py
SH_LOG_COMPILER = bash
PY_LOG_COMPILER = $(PYTHON)
TEST_CACHE = $(abs_builddir)/tests/cache
AM_TESTS_ENVIRONMENT = export KGENC='$(abs_builddir)/kgenc' top_srcdir='$(abs_srcdir)' \
    top_builddir='$(abs_builddir)' PYTHON='$(PYTHON)' PYTHONDONTWRITEBYTECODE=1 \
    XDG_CACHE_HOME='$(TEST_CACHE)' XDG_CONFIG_HOME='$(abs_builddir)/tests/config';

clean-local:
	rm -rf tests/cache

include tests/ir/local.mk
include tests/front/local.mk
include tests/analysis/local.mk
include tests/schedule/local.mk
include tests/emit/local.mk
include tests/fortran/local.mk
include tests/gpu/local.mk
include tests/stencil/local.mk
include tests/runtime/local.mk
include tests/check/local.mk
include tests/random/local.mk
include tests/tune/local.mk
include tests/bind/local.mk
include tests/builds/local.mk
include tests/manual/local.mk

# A few seconds' worth, which show that a tarball or a package is whole.
SMOKE_TESTS = tests/bind/fortran.sh tests/builds/make.sh tests/front/text.sh
