# One non-recursive build. Each folder lists its own files in its local.mk.
ACLOCAL_AMFLAGS = -I m4
AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/src -I$(srcdir)/runtime $(YAML_CFLAGS) $(JANSSON_CFLAGS) $(ISL_CFLAGS)
AM_CFLAGS = -std=c11 -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -ffp-contract=off

bin_PROGRAMS =
check_PROGRAMS =
EXTRA_PROGRAMS =
lib_LIBRARIES =
dist_man_MANS =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = .clang-format .clang-tidy .gitignore CHANGELOG.md LICENSE
TESTS =

# Installed files name each other by relative paths, so that the tree can move.
relative_path = $$(realpath -ms --relative-to='$1' '$2')

# The compiler without its command line, so that tests can link it.
noinst_LIBRARIES = libcompiler.a
libcompiler_a_SOURCES =
nodist_libcompiler_a_SOURCES =
COMPILER_LIBS = libcompiler.a $(ISL_LIBS) $(YAML_LIBS) $(JANSSON_LIBS) -lm

include grammar/local.mk
include src/base/local.mk
include src/ir/local.mk
include src/front/local.mk
include src/reference/local.mk
include src/analysis/local.mk
include src/schedule/local.mk
include src/stencil/local.mk
include src/passes/local.mk
include src/gpu/local.mk
include src/emit/local.mk
include src/emit/fortran/local.mk
include src/emit/gpu/local.mk
include src/bind/local.mk
include templates/local.mk
include runtime/local.mk
include src/drive/local.mk
include src/check/local.mk
include src/tune/local.mk
include src/cli/local.mk
include integration/local.mk
include man/local.mk
include bench/local.mk
include tests/local.mk

# Tarballs take these folders whole, less what a build leaves in them, so their files need no listing.
SOURCE_FOLDERS = .ci bench debian docs editors examples integration man runtime scripts src templates tests
dist-hook:
	chmod -R u+w $(distdir)
	cd $(srcdir) && cp -pR $(SOURCE_FOLDERS) '$(abs_builddir)/$(distdir)'
	chmod -R u+w $(distdir)
	cd $(distdir) && rm -rf $(check_PROGRAMS) $(EXTRA_PROGRAMS) $(CLEANFILES) tests/cache tests/config
	find $(distdir) \( -name .deps -o -name .dirstamp -o -name __pycache__ -o -name '*.o' -o -name '*.log' \
	    -o -name '*.trs' -o -name '*~' \) -prune -exec rm -rf {} +
