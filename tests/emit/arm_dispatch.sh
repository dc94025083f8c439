# On AArch64, one object picks the variant that the processor and its vector length allow.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"
command -v aarch64-linux-gnu-gcc >/dev/null || skip "no aarch64-linux-gnu-gcc"
command -v qemu-aarch64 >/dev/null || skip "no qemu-aarch64"

echo 'kernel width() -> i64 { return lanes(f32); }' >width.kdl
cat >main.c <<'C'
#include "width.c"
int main(void) { return printf("%d %d\n", kg_choose_isa(), (int)width()) < 0; }
C

# build ISAS
build() {
    "$KGENC" width.kdl --isa "$1"
    aarch64-linux-gnu-gcc -O2 -Wall -Wextra -Werror -static main.c -o main
}

# expect CPU "LEVEL LANES", where the levels of neon, sve, sve256 and sve512 are 4 to 7
expect() {
    expect_status 0 qemu-aarch64 -cpu "$1" ./main
    expect_text stdout "$2"
}

build neon,sve,sve256,sve512
expect cortex-a72 "4 4"
expect max,sve-default-vector-length=16 "5 4"
expect max,sve-default-vector-length=32 "6 8"
expect max,sve-default-vector-length=48 "5 4"
expect a64fx "7 16"
KGEN_ISA=neon expect a64fx "4 4"

if command -v clang >/dev/null; then
    "$KGENC" "$top_srcdir/examples/dot_simd.kdl" --isa neon,sve -o masked.c
    clang --target=aarch64-linux-gnu -O1 -Wall -Wextra -Werror -S masked.c
    expect_text masked.s ld1w
fi

# Code for one length would give wrong results at another, so even alone it tests for its own.
build sve512
expect_status 134 qemu-aarch64 -cpu max,sve-default-vector-length=32 ./main
expect_text stderr "no variant suits this processor"
