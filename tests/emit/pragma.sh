# The directive `pragma`: its line stands just before the loop on each target, and cannot reach beyond itself.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"

kernel='kernel rows(n: i64, in a: f32[n, n], out y: f32[n, n]) {
    forall j in 0..n, i in 0..n { var sum: f32 = 0; for k in 0..n { sum += a[k, i]; } y[j, i] = sum; }
}'

# generate SELECTOR DIRECTIVES OPTION...
generate() {
    printf '%s\nschedule rows for %s { %s }\n' "$kernel" "$1" "$2" >rows.kdl
    "$KGENC" "${@:3}" rows.kdl
}

# expect_before FILE LINE LOOP
expect_before() {
    grep -A1 -F -- "$2" "$1" | grep -qE -- "$3" || fail "'$2' does not stand before '$3': $(cat "$1")"
}

generate c 'pragma "#pragma omp parallel for schedule(guided)" at j; vectorize i; pragma "#pragma GCC unroll 2" at i;' \
    --isa=vector --line-directives
expect_before rows.c 'schedule(guided)' 'for \(int64_t j ='
expect_before rows.c 'GCC unroll 2' 'for \(int64_t i = .*i \+= 4'
cc -fopenmp -Wall -Wextra -Werror -c rows.c

generate c 'pragma "#pragma message \"a\\b\"" at k;' explain >pasted
expect_text pasted 'pragma "#pragma message \"a\\b\"" at k;'

generate gpu 'pragma "#pragma unroll 7" at k;' -t cuda
expect_before rows.cu 'unroll 7' 'for \(.* k ='
generate cl 'param U = 1; pragma "#pragma unroll 7" at k;' -t opencl -D U=2
expect_before rows.cl 'unroll 7' 'for \(.* k ='

# shellcheck disable=SC2016 # Fortran's sentinels
generate fortran 'pragma "!$acc parallel loop gang vector_length(128) num_gangs(1024) num_workers(2)" at j;
    pragma "!GCC$ unroll 2" at k;' -t fortran --line-length 60
expect_before rows.f90 'GCC$ unroll 2' 'do k ='
expect_before rows.f90 'acc&' 'do j ='

expect_status 1 generate cpu 'pragma "#pragma omp simd" at i;' -t fortran
expect_text stderr 'rows.kdl:4:25: error: for the target fortran'
expect_status 1 generate gpu 'pragma "#pragma unroll" at i;' -t cuda
expect_text stderr 'for the target cuda'
expect_status 1 generate c 'pragma "#define n 0" at i;'
for ending in "\\\\" '/*' '??/'; do
    expect_status 1 generate c "pragma \"#pragma omp simd $ending \" at i;"
    expect_text stderr 'would swallow'
done
