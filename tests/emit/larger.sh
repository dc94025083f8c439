# The larger examples, and arrays of structs, give the interpreter's results on each target that this machine runs.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"

targets=c
if command -v gfortran >/dev/null; then targets=$targets,fortran; fi

check() {
    expect_status 0 "$KGENC" check "$top_srcdir/$1.kdl" -t "${KGEN_TEST_TARGETS:-$targets}" --isa native "${@:2}"
}

check tests/emit/records
check examples/large/advection --set planes=2 --set nr=9 --set ntheta=21
check examples/large/cholesky --set m=107 --set width=9 --set ld=110
check examples/large/conjugate_gradient --set n=19
check examples/large/fft --set l=3 --set m=19
check examples/large/lattice_boltzmann --set ny=7 --set nx=37
check examples/large/wavelet --set n=11 --set ndat=21

# Fields move as whole vectors, not lane by lane.
for kernel in in_place twist swizzle mixed inner moments; do
    "$KGENC" "$top_srcdir/tests/emit/records.kdl" -k $kernel --isa avx2 -o records.c
    expect_text records.c '= KGEN_SHUFFLE('
    if grep 'strided_[a-z0-9]*(&' records.c; then fail "$kernel reaches its fields lane by lane"; fi
done

"$KGENC" explain "$top_srcdir/tests/emit/records.kdl" -k product --isa avx2 >schedule
[ "$(grep -c "stage b" schedule)" = 1 ] || fail "b is not packed once: $(cat schedule)"
"$KGENC" explain "$top_srcdir/tests/emit/records.kdl" -k leapfrog --isa avx2 >schedule
expect_text schedule "fuse i, field"
