#!/usr/bin/env bash
# What --mpi writes, as a program meets it.
# shellcheck source=tests/stencil/mpi_lib.sh
. "${top_srcdir:?}/tests/stencil/mpi_lib.sh"

MAKEFLAGS='' expect_status 0 make -f "$top_srcdir/examples/stencil-mpi/Makefile" KGENC="$KGENC" \
    KGENCFLAGS='--isa native' CFLAGS='-O2 -Wall -Wextra -Werror'
expect_status 0 mpirun -n 6 ./stencil -n 301 200 -i 33 -d 3 2 --validate
expect_text stdout 'validation passed'
expect_text stdout 'GFLOP/s'
expect_status 2 ./stencil -d 2 2
expect_text stderr 'DX times DY'

# A halo of 20 rows reaches past the neighbours, whose blocks have 9.
"$KGENC" --mpi --strict-fp --isa scalar "$top_srcdir/examples/jacobi.kdl"
mpicc -std=c99 -pedantic -Wall -Wextra -Werror -DKGEN_MPI_DEPTH=20 -I. "$top_srcdir/tests/stencil/mpi_caller.c" jacobi.c -lm
expect_status 0 mpirun -n 4 ./a.out

"$KGENC" --mpi --isa scalar "$top_srcdir/tests/stencil/divided.kdl" -o - >divided.c
mpicc -Wall -Wextra -Wshadow -Werror -fsyntax-only divided.c
