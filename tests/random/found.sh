#!/bin/bash
# Kernels that longer hunts have found faults with.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"

cat >staged.kdl <<'END'
kernel staged(n: i64, in x: f64[5, n], out y: f64[5, n]) {
    forall j in 0..5, i in 0..n { y[j, i] = x[j, i]; }
}
schedule staged for cpu { split i by 8 into outer, inner; square inner in outer; vectorize inner; stage x at j; }
END
expect_status 1 "$KGENC" staged.kdl
expect_text stderr "reads only one element of 'x'"

# With so few rows there are no seams between the time tiles.
cat >seamless.kdl <<'END'
kernel seamless(n: i64, inout u: i32[7, n]) {
    repeat 9 { forall j in 1..6, i in 1..n - 1 { next u[j, i] = u[j + 1, i] ^ u[j - 1, i - 1]; } }
}
schedule seamless for cpu { timetile t by 3 tile 4, 40; }
bench seamless { n = 90; }
END
if command -v gfortran >/dev/null; then "$KGENC" check seamless.kdl -t fortran; fi

# Without optimisation, gcc's comparisons for AVX-512 are macros.
[ "$(uname -m)" = x86_64 ] || exit 0
cat >listed.kdl <<'END'
kernel listed(a: f32, b: f32, inout y: f32[4]) { y[0..4] = select(f32x4(a, b, a, b) < y[0..4], a, b); }
END
"$KGENC" listed.kdl --isa avx512
cc -O0 -c listed.c
