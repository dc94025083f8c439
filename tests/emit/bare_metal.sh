# Scalar C builds with a bare-metal compiler, and runs: on OpenRISC, which is 32-bit, big-endian and has no C library.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"
command -v or1k-elf-gcc >/dev/null || skip "no or1k-elf-gcc"

compile() {
    or1k-elf-gcc -std=c99 -pedantic -Wall -Wextra -Werror -ffreestanding -nostdinc \
        -isystem "$(or1k-elf-gcc -print-file-name=include)" "$@"
}

cat >hooks.h <<'C'
void board_fail(void), *board_take(__SIZE_TYPE__ bytes), board_give_back(void);
#define KGEN_FAIL(kernel, reason) board_fail()
#define KGEN_MALLOC(bytes) board_take(bytes)
#define KGEN_FREE(block) ((void)(block), board_give_back())
C
for source in "$top_srcdir"/examples/{,large/}*.kdl; do
    "$KGENC" "$source" --isa scalar -o example.c
    compile -include hooks.h -c example.c
done
expect_status 1 compile -c example.c
expect_text stderr 'define KGEN_FAIL'

"$KGENC" "$top_srcdir/tests/emit/bare_metal.kdl" --isa scalar -o smooth.c
compile -O1 -include hooks.h -nostdlib smooth.c "$top_srcdir/tests/emit/bare_metal.c" -lgcc \
    -Wl,-Ttext=0x10000,-e,board_start -o program
command -v qemu-or1k >/dev/null || skip "it builds, but there is no qemu-or1k to run it"
qemu-or1k ./program
