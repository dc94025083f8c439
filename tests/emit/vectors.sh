# A sample of every operation, type and width on each ISA, against the reference interpreter, and the math in ULP.
# KGEN_TEST_ONE_IN=1 tries them all, and KGEN_TEST_SEED another sample. KGEN_TEST_EXPORT=FOLDER runs nothing, but leaves
# what another machine needs: there, with only a C compiler, run `bash FOLDER/run_vectors.sh ISA...`.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"

isas=${KGEN_TEST_ISAS:-$("$KGENC" --list-isas)}
seed=${KGEN_TEST_SEED:-1}
cp "$top_srcdir"/tests/emit/{run_vectors.sh,vector_driver.c,vector_record.h,math_ulps.c} .
for isa in $isas; do
    "${top_builddir:?}/tests/emit/vector_cases" "$isa" "${KGEN_TEST_ONE_IN:-60}" $((seed++))
    "$KGENC" "$top_srcdir/tests/emit/math.kdl" --vary T=f32,f64 --isa "$isa" -o - >"math_$isa.c"
done
if [ -n "${KGEN_TEST_EXPORT:-}" ]; then
    cp ./* "$KGEN_TEST_EXPORT"
else
    # shellcheck disable=SC2086 # a list of words
    bash run_vectors.sh $isas
fi
