# Generated C as its callers meet it: names, numbers, checks, dispatch, hooks, threads and --strict-fp.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"

here=$top_srcdir/tests/emit
warnings=(-Wall -Wextra -Werror)
cat >hooks.h <<'C'
void test_fail(const char *reason), *test_allocate(__SIZE_TYPE__ bytes), test_free(void *block);
#define KGEN_FAIL(kernel, reason) test_fail(reason)
#define KGEN_MALLOC(bytes) test_allocate(bytes)
#define KGEN_FREE(block) test_free(block)
C
export OMP_NUM_THREADS=3 OMP_WAIT_POLICY=passive

"$KGENC" "$here/c_target.kdl" --isa=scalar -o plain.c
cc -std=c99 -pedantic "${warnings[@]}" -include hooks.h -c plain.c
cc -Wno-unknown-pragmas "$here/c_caller.c" plain.o -o plain -lm
./plain 2
if command -v c++ >/dev/null; then c++ "${warnings[@]}" -fsyntax-only -x c++ plain.h; fi

# Without a C library, the hooks are all that the object needs.
"$KGENC" "$here/c_target.kdl" --isa=scalar -k buffered,promised -o bare.c
cc -ffreestanding -nostdinc -isystem "$(cc -print-file-name=include)" -fno-stack-protector -include hooks.h -c bare.c
[ "$(nm -u bare.o | grep -cvE 'test_|_GLOBAL_OFFSET_TABLE_')" = 0 ] || fail "it needs $(nm -u bare.o)"

# By default a broken promise is printed, and aborts.
echo '#include "bare.h"
int main(void) { return promised(1, 0, 0); }' >main.c
cc main.c bare.c -o aborts
expect_status 134 ./aborts
expect_text stderr 'promised: n % 2 == 0'

[ "$(uname -m)" = x86_64 ] || exit 0
"$KGENC" "$here/c_target.kdl" -o all.c
cc -O1 -fopenmp "${warnings[@]}" -include hooks.h -c all.c
"$KGENC" "$here/c_target.kdl" -o again.c --prefix again_ --isa sse2,sse4 -k width
cc -fopenmp "$here/c_caller.c" all.o again.c -o all -lm
best=4
if grep -qw avx2 /proc/cpuinfo; then best=8; fi
if grep -qw avx512vl /proc/cpuinfo; then best=16; fi
(unset KGEN_ISA && ./all $best)
KGEN_ISA=avx512 ./all $best
KGEN_ISA=sse4 ./all 4
KGEN_ISA=scalar ./all 4
# This processor reports AVX2, but its operating system does not save those registers.
if command -v qemu-x86_64 >/dev/null; then
    (unset KGEN_ISA && qemu-x86_64 -cpu max,-xsave ./all 4)
fi

echo 'kernel f(n: i64, in a: f32[n], inout b: f32[n]) { forall i in 0..n { b[i] += a[i] * a[i]; } }' >fuse.kdl
"$KGENC" fuse.kdl --isa=avx2 -o free.c
"$KGENC" fuse.kdl --isa=avx2 -o strict.c --strict-fp
for compiler in gcc clang; do
    command -v $compiler >/dev/null || continue
    $compiler -O2 -std=c11 "${warnings[@]}" -S free.c
    expect_text free.s vfmadd
    $compiler -O2 "${warnings[@]}" -S strict.c
    if grep -q vfm strict.s; then fail "$compiler fuses under --strict-fp"; fi
done
