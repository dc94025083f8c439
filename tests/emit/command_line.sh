# The generating command: where files go, what it refuses, and what it leaves alone.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"

cat >k.kdl <<'KDL'
import "lib.kdl";
param T in [f32, f64] = f32;
/// Scales x. Not the end: */ ??/
/// A trailing backslash \
kernel scale(n: i64, inout x: T[n]) { forall i in 0..n { x[i] *= FACTOR; } }
kernel total(n: i64, in x: T[n]) -> T { var s: T = 0; for i in 0..n { s += x[i]; } return s; }
KDL
library='in c#$'
mkdir "$library" out
echo 'const FACTOR = 2;' >"$library/lib.kdl"
generate() { "$KGENC" -I "$library" --isa=scalar "$@"; }

# Names, and the same bytes every time.
generate k.kdl
cp k.c first.c
generate k.kdl
cmp k.c first.c
expect_text k.h 'void scale(int64_t n, float *x);'
expect_text k.h '/** Scales x.'
cc -std=c99 -pedantic -Wall -Wextra -Werror -c k.c
generate -o out/other.c k.kdl -k total -D T=f64 --prefix my_ --suffix _v2
expect_text out/other.h 'double my_total_v2(int64_t n, const double *x);'
if grep -q scale out/other.h; then fail "-k kept another kernel"; fi
generate k.kdl -o out --vary T=f32,f64
expect_text out/k.h 'void scale_f64(int64_t n, double *x);'
expect_text out/k.h 'float total_f32('
generate k.kdl -o - | cc -Wall -Wextra -Werror -x c -c - -o alone.o
"$KGENC" -I "$library" k.kdl -o out/k.f90
expect_text out/k.f90 'module k_kernels'
generate k.kdl -o /dev/null
generate k.kdl -o narrow.c --line-length 60 --no-checks
if grep -q KGEN_FAIL narrow.c; then fail "--no-checks left a check"; fi
generate k.kdl -o lines.c --line-directives
expect_text lines.c '#line 6 "k.kdl"'
awk '/^#line .* "lines.c"/ { seen = 1; if ($2 != NR + 1) exit 1 } END { exit !seen }' lines.c
expect_status 0 generate k.kdl -o - --dump-after=split_vectors
expect_text stderr 'after split_vectors, for scalar'

# Other people's files, and failures, leave everything as it was.
echo mine >mine.h
expect_status 1 generate k.kdl -o mine.c
expect_text stderr 'mine.h exists and kgenc did not write it'
if [ -e mine.c ] || [ "$(cat mine.h)" != mine ]; then fail "a refused run wrote something"; fi
generate k.kdl -o mine.c --force
expect_text mine.h 'void scale('
expect_status 1 generate k.kdl -o k.kdl --force
expect_text stderr 'is an input'
printf 'all:\n\ttrue\n' >Makefile
expect_status 1 generate k.kdl -MF Makefile
expect_status 1 generate k.kdl -MF missing/k.d -D T=f64
expect_status 1 generate k.kdl -D T=f64 -D TYPO=1
expect_text stderr '-D TYPO: there is no param'
expect_status 1 generate k.kdl --vary TYPO=1,2
expect_status 1 generate k.kdl --dump-after=nothing
expect_status 1 generate k.kdl -k nothing
expect_status 1 generate k.kdl --prefix 'a b'
expect_status 1 generate k.kdl --isa avx3
expect_status 1 generate k.kdl --isa avx2,neon
expect_status 1 generate k.kdl -o 'quo"te.c'
expect_status 1 generate absent.kdl
cmp k.c first.c
[ -z "$(find . -name '.kgenc-*')" ] || fail "a draft was left behind"
echo 'kernel gamma() { }' >gamma.kdl
expect_status 1 generate gamma.kdl
expect_text stderr --prefix
generate gamma.kdl --prefix my_

for misuse in '' '--nothing k.kdl' 'k.kdl -o' 'k.kdl k.kdl' 'k.kdl -t pascal' 'k.kdl -D T' 'k.kdl -MP' 'k.kdl -t fortran' \
    'k.kdl --strict-fp --fast-fp' 'k.kdl --line-length 5' 'k.kdl -D T=f32 --vary T=f64' 'k.kdl --math=none'; do
    # shellcheck disable=SC2086 # a list of words
    expect_status 2 generate $misuse
done
expect_status 0 "$KGENC" --help
expect_text stdout --template-dir
"$KGENC" --version | grep -q '^kgenc [0-9]'
"$KGENC" --list-targets | grep -qx fortran
[ "$("$KGENC" --list-isas | grep -E '^(sse|avx)' | xargs)" = 'sse2 sse4 avx2 avx512' ] || fail "wrong list of ISAs"

# Make reads the rule, awkward path and all, and survives the import's removal.
generate k.kdl -MD -MP
generate k.kdl -MD -MP
printf 'k.c:\n\t@echo stale\n-include k.d\n' >Makefile
touch -d '1 hour ago' k.kdl "$library/lib.kdl"
MAKEFLAGS='' make -q k.c || fail "make finds a fresh output stale"
touch -d '2 hours ago' k.c k.kdl
[[ $(MAKEFLAGS='' make k.c) = *stale* ]] || fail "make misses a changed import"
mv "$library" moved
[[ $(MAKEFLAGS='' make k.c) = *stale* ]] || fail "make does not survive a deleted import"
mv moved "$library"
generate k.kdl -MF rule -MT 'a b'
expect_text rule 'a b: '

# Templates and tables of the user's own.
mkdir -p mine/c mine/isa
printf '/* {{banner}} */\n{{#entries}}\n  {{! none }}\n{{name}}{{^last}},{{/last}}\n{{/entries}}\n' >mine/c/header.h
generate k.kdl --template-dir mine -o own.c
[ "$(tail -n +2 own.h | xargs)" = 'scale, total' ] || fail "wrong rendering: $(cat own.h)"
printf 'inherits: isa/vector.yaml\nmachine: {isa: wide, vector_bytes: 32, natural_bytes: 32}\nspell: {isa: wide}\n' \
    >mine/isa/wide.yaml
"$KGENC" -I "$library" k.kdl --template-dir mine --isa wide -o - >wide.c
expect_text wide.c wide_load_f32x8
"$KGENC" --template-dir mine --list-isas | grep -qx wide
for fault in '{{typo}}' '{{#entries}}' '{{/entries}}' '{{>c/header.h}}' '{{>none}}'; do
    printf '\n%s\n' "$fault" >mine/c/header.h
    expect_status 1 generate k.kdl --template-dir mine -o own.c
    expect_text stderr 'mine/c/header.h:2:1: error'
done
rm mine/c/header.h
# shellcheck disable=SC2016 # the dollars are the table's
for fault in 'spell: {load: $load($a)}' 'spell: {load: $f}' 'spell: {load: $T<nothing>}' 'spell: {load: $low(}' 'spell: [' \
    'spell: {load: $nothing}'; do
    printf 'inherits: isa/vector.yaml\nmachine: {isa: wide}\n%s\n' "$fault" >mine/isa/wide.yaml
    expect_status 1 "$KGENC" -I "$library" k.kdl --template-dir mine --isa wide -o -
done
