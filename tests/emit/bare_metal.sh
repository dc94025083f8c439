# Scalar C builds with a bare-metal compiler, and runs: on OpenRISC, which is 32-bit, big-endian and has no C library.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"
command -v or1k-elf-gcc >/dev/null || skip "no or1k-elf-gcc"

compile() {
    or1k-elf-gcc -std=c99 -pedantic -Wall -Wextra -Werror -ffreestanding -nostdinc \
        -isystem "$(or1k-elf-gcc -print-file-name=include)" "$@"
}

for source in "$top_srcdir"/examples/{,large/}*.kdl; do
    "$KGENC" "$source" --isa scalar -o example.c
    compile -c example.c -D'KGEN_FAIL(kernel, reason)=__builtin_trap()' -D'KGEN_MALLOC(bytes)=0' \
        -D'KGEN_FREE(block)=(void)(block)'
done
expect_status 1 compile -c example.c
expect_text stderr 'define KGEN_FAIL'

"$KGENC" "$top_srcdir/tests/emit/bare_metal.kdl" --isa scalar -o smooth.c
compile -O1 -I. -nostdlib "$top_srcdir/tests/emit/bare_metal.c" -lgcc -Wl,-Ttext=0x10000,-e,_start -o program
command -v qemu-or1k >/dev/null || skip "it builds, but there is no qemu-or1k to run it"
qemu-or1k ./program
