#!/bin/bash
# A kernel that is built for another machine runs through --launcher.
# shellcheck source=tests/lib.sh
source "${top_srcdir:?}/tests/lib.sh"
command -v aarch64-linux-gnu-gcc >/dev/null || skip "no aarch64-linux-gnu-gcc"
command -v qemu-aarch64 >/dev/null || skip "no qemu-aarch64"

cat >x.kdl <<'END'
kernel f(n: i64, a: f32, in x: f32[n], inout y: f32[n], out twice: f32[n]) -> f32 {
    var sum: f32;
    forall i in 0..n { y[i] += a * x[i]; twice[i] = 2 * x[i]; sum += x[i]; }
    return sum;
}
bench f "small" { n = 5; a = 0.3; }
END
export CC=aarch64-linux-gnu-gcc
expect_status 0 "$KGENC" check x.kdl --launcher "qemu-aarch64 -L /usr/aarch64-linux-gnu"
expect_text stdout "ok at 6 sizes"
expect_status 1 "$KGENC" check x.kdl --launcher false
expect_text stdout "FAILED: crashed"
expect_status 1 "$KGENC" check x.kdl --launcher true
expect_text stderr "out.y.npy"
