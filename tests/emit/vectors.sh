# A sample of every operation, type and width on each ISA, against the reference interpreter, and the math in ULP.
# KGEN_TEST_ONE_IN=1 tries them all, and KGEN_TEST_SEED another sample. KGEN_TEST_EXPORT=FOLDER runs nothing, but leaves
# what another machine needs: there, with only a C compiler, run `bash FOLDER/run_vectors.sh ISA...`.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"

isas=${KGEN_TEST_ISAS:-$("$KGENC" --list-isas)}
seed=${KGEN_TEST_SEED:-1}
cp "$top_srcdir"/tests/emit/{run_vectors.sh,vector_driver.c,vector_record.h,math_ulps.c} .
for isa in $isas; do
    case $isa in
    avx*) one_in=100 ;;
    vector?* | sve?*) one_in=600 ;;
    *) one_in=200 ;;
    esac
    "${top_builddir:?}/tests/emit/vector_cases" "$isa" "${KGEN_TEST_ONE_IN:-$one_in}" $((seed++))
    "$KGENC" "$top_srcdir/tests/emit/math.kdl" --vary T=f32,f64 --isa "$isa" -o - >"math_$isa.c"
done
if [ "$(uname -m)" = x86_64 ] && pkg-config --exists sleef; then
    "$KGENC" "$top_srcdir/tests/emit/math.kdl" --vary T=f32,f64 --isa sse2,avx2,avx512 --math sleef -o - >sleef.c
    cc -O1 -Wall -Wextra -Werror sleef.c math_ulps.c -o sleef -lsleef -lm
    ./sleef 8
    echo 'kernel k(n: i64, in x: f64[n], out y: f64[n]) { forall i in 0..n { y[i] = atan2(asinh(x[i]), 2); } }' >k.kdl
    "$KGENC" k.kdl --isa sse2 --math sleef -o - | grep -c Sleef_asinhd2_u10
    expect_status 0 "$KGENC" check k.kdl --isa sse2 --math sleef --set n=9
fi
if [ -n "${KGEN_TEST_EXPORT:-}" ]; then
    cp ./* "$KGEN_TEST_EXPORT"
else
    # shellcheck disable=SC2086 # a list of words
    bash run_vectors.sh $isas
fi
