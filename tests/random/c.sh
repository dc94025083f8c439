#!/bin/bash
# Random kernels in C, on each ISA. Most are compiled without optimisation, which takes half the time.
# shellcheck source=tests/random/lib.sh
. "${top_srcdir:?}/tests/random/lib.sh"

CFLAGS=-O0 hunt -t c --seed 0 --count 128 --batch 32
CFLAGS=-O2 hunt -t c --seed 128 --count 32 --batch 16
