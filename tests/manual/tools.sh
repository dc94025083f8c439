#!/bin/bash
# Help, completion, the man pages under mandoc, and Vim.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"
PATH=${top_builddir:?}:$PATH
touch "a b.kdl" ab.c
# shellcheck source=integration/completion.bash
. "$top_srcdir/integration/completion.bash"

expect_status 2 kgenc chekc "a b.kdl"
expect_text stderr "did you mean 'check'?"
expect_status 2 kgenc run "a b.kdl" --repaet=3
expect_text stderr "did you mean '--repeat'?"
expect_status 2 kgenc "a b.kdl" --force=no
expect_text stderr "'--force' takes no value"
expect_status 0 kgenc help tune
expect_text stdout "Usage: kgenc tune"

# completes EXPECTED WORD...
completes() {
    COMP_WORDS=("${@:2}") COMP_CWORD=$(($# - 2))
    _kgenc "$2" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}" || true
    [ "${COMPREPLY[*]}" = "$1" ] || fail "'${*:2}' completes to '${COMPREPLY[*]}', not '$1'"
}
completes "tune" kgenc tu
completes "a b.kdl" kgenc run a
completes "--repeat" kgenc run --rep
completes "c,fortran" kgenc run -t c,f
completes "avx2 avx512" kgenc --isa = av
completes "python" kgenc x.kdl --bind p
completes "--preheat --preheat-limit" kgen-run --pre
completes "ab.c" kgenc x.kdl -o ab

command -v mandoc >/dev/null || skip "there is no mandoc"
mandoc -T lint -W style "$top_srcdir"/man/*.[135]

command -v vim >/dev/null || skip "there is no vim"
echo 'kernel f(in x: f32x8) { for i in 0..4 { } } // done' >a.kdl
vim -es -u NONE -i NONE -N --cmd "set runtimepath^=$top_srcdir/editors/vim" --cmd 'filetype plugin on | syntax on' \
    -c "call writefile(map([1, 10, 13, 17, 25, 34, 35, 37, 49], {_, at -> synIDattr(synID(1, at, 1), 'name')}), 'groups')" \
    -c quit a.kdl
[ "$(tr '\n' , <groups)" = kgenItem,kgenStorage,,kgenType,kgenStatement,kgenNumber,,kgenNumber,kgenComment, ] ||
    fail "Vim sees $(cat groups)"
