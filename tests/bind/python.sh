#!/bin/bash
# --bind python for the target c, through split sources too.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"
here=$top_srcdir/tests/bind
export PYTHONPATH=$PWD

"$KGENC" "$here/kernels.kdl" --bind python --isa scalar,vector --split
expect_status 1 "$PYTHON" -c 'import kernels'
expect_text stderr "says how to make the library"
cc -O1 -Wall -Wextra -Werror -fopenmp -fvisibility=hidden -shared -fPIC kernels*.c -o libkernels.so -lm
"$PYTHON" -W error "$here/numpy_calls.py"

# A caller in C still sees a broken promise.
cat >one.kdl <<'END'
param T in [f32, f64] = f32;
kernel advance(n: i64, out x: T[n]) { forall i in 0..n { x[i] = 7; } }
END
"$KGENC" one.kdl --bind python --isa scalar
cc -shared -fPIC one.c -o libone.so
"$PYTHON" -c 'import one, numpy; x = numpy.zeros(2, "f"); one.advance(x); assert list(x) == [7, 7]'
expect_status 134 "$PYTHON" -c 'import ctypes; ctypes.CDLL("./libone.so").advance(ctypes.c_int64(-1), None)'

"$KGENC" one.kdl --bind python --isa scalar -D T=f64
expect_status 1 "$PYTHON" -c 'import one'
expect_text stderr "libone.so was not compiled from the source that came with"

for options in "--bind ruby" "--bind python -t fortran" "--bind fortran -o -" "--split -t cuda"; do
    # shellcheck disable=SC2086
    expect_status 2 "$KGENC" one.kdl $options
done
