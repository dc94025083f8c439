#!/bin/bash
# kgenc.mk
# shellcheck source=tests/builds/lib.sh
. "${top_srcdir:?}/tests/builds/lib.sh"
install_in moved
enter_project make
build=(make -j4 CFLAGS=-O0)
expect_rebuilds . "${build[@]}"

# The rules for every target, a subfolder, split sources, and tuning results that come and go.
mkdir -p more/sub
cp amplify.kdl more/sub/x.kdl
cd more || exit
cat >Makefile <<'END'
include $(shell kgenc --print-datadir)/kgenc.mk
sub/x_c_KGENCFLAGS = --split --bind python
sources: sub/x.h sub/x.py $(KGENC_ISAS:%=sub/x_%.c) sub/x.cu sub/x_cuda.h sub/x_hip.h sub/x_cl.c sub/x_cl.h sub/x.f90
END
make -j8 | tee log
[ "$(grep -c 'kgenc sub/x.kdl' log)" = 5 ] || fail "kgenc did not run once for each target"
expect_idle . make -j8
expect_status 2 make sub/x_c.f90
expect_text stderr "put --bind fortran in sub/x_KGENCFLAGS"
kgenc tune sub/x.kdl --set n=64 --budget 1 --threads 1 --isa scalar -o sub/x.tuned.yaml
make sub/x.c | grep -F -- '--tuned sub/x.tuned.yaml'
rm -r sub/x.tuned.*
make sub/x.c | grep -F 'kgenc sub/x.kdl' | grep -vF -- --tuned
expect_idle . make sub/x.c
echo '/* by hand */' >sub/x.cu
make kgenc-clean
expect_output "sub/x.cu sub/x.kdl" echo sub/*
cd ..

need gfortran
"${build[@]}" demo-fortran
expect_output 24 ./demo-fortran
expect_idle . "${build[@]}" demo-fortran

need_cross_tools
make clean
"${build[@]}" CC=aarch64-linux-gnu-gcc
expect_arm .
