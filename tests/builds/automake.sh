#!/bin/bash
# The Autoconf macro.
# shellcheck source=tests/builds/lib.sh
. "${top_srcdir:?}/tests/builds/lib.sh"
need autoreconf automake
install_in "moved here"
enter_project automake
ACLOCAL_PATH=$prefix/share/aclocal autoreconf -i
mkdir build arm
(cd build && expect_status 1 ../configure KGENC=false && expect_text stderr "kgenc is not installed")
(cd build && ../configure -q CFLAGS=-O0)
expect_rebuilds build make -C build -j4
make -C build distclean
expect_output "" find build -name 'total*' -o -name .kgenc

need_cross_tools
(cd arm && ../configure -q --host=aarch64-linux-gnu CFLAGS=-O0 && make -j4)
expect_arm arm
