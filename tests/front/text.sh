#!/bin/bash
# How files may be saved, imports, and the look of a message.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"

mkdir clean
cat >clean/k.kdl <<'END'
/// Doubles x.
///
///   Indented.
kernel twice(n: i64, inout x: f32[n]) { // A comment.
    /* Another,
       on two lines. */
    forall i in 0..n {
        x[i] *= 2;
    }
}
END
(cd clean && "$KGENC" k.kdl --isa=scalar)
expect_text clean/k.h 'Doubles x.'
expect_text clean/k.h '  Indented.'

# same_code NAME COMMAND...: the command rewrites the clean file.
same_code() {
    mkdir "$1"
    "${@:2}" <clean/k.kdl >"$1/k.kdl"
    if cmp -s clean/k.kdl "$1/k.kdl"; then fail "$1 changes nothing"; fi
    (cd "$1" && "$KGENC" k.kdl --isa=scalar)
    cmp clean/k.c "$1/k.c"
    cmp clean/k.h "$1/k.h"
}
same_code bom sed '1s/^/\xef\xbb\xbf/'
same_code crlf sed 's/$/\r/'
same_code cr tr '\n' '\r'
same_code tabs sed 's/^    /\t/'
same_code accents sed 's/A comment/Çà, π, 例/'
same_code latin1 sed 's/A comment/\xe9t\xe9/'
same_code no_newline head -c -1

for encoding in UTF-16 UTF-16LE UTF-16BE; do
    iconv -t "$encoding" clean/k.kdl >wide.kdl
    expect_status 1 "$KGENC" wide.kdl
    expect_text stderr 'wide.kdl:1:1: error: this file seems to be UTF-16; save it as UTF-8'
done
expect_status 1 "$KGENC" absent.kdl
expect_text stderr "cannot read 'absent.kdl': No such file"
expect_status 1 "$KGENC" clean
expect_text stderr "cannot read 'clean': Is a directory"

# An import is sought beside the file that asks for it, then along -I, and is read once by whatever path.
mkdir -p app/parts shelf
echo 'import "parts/a.kdl"; import "./parts/../parts/a.kdl"; import "c.kdl"; kernel k() -> i64 { return A + B + C; }' >app/main.kdl
echo 'import "b.kdl"; import "../main.kdl"; const A = 100;' >app/parts/a.kdl
echo 'const B = 20;' >app/parts/b.kdl
echo 'const B = 90;' >shelf/b.kdl
echo 'const C = 3; const SPARE = 0;' >shelf/c.kdl
expect_status 0 "${top_builddir:?}/tests/front/dump_ir" -I shelf app/main.kdl
expect_text stdout 'return 123;'
[ ! -s stderr ] || fail "a library's unused names gave a warning"

# The column counts characters; the caret allows for tabs; control characters do not reach the terminal.
printf 'kernel k(out y: f32) {\r\n\t/* é\033 */ y = widht;\r\n}' >look.kdl
expect_status 1 "$KGENC" look.kdl
diff - stderr <<'END'
look.kdl:2:15: error: unknown name 'widht'
    2 |     /* é? */ y = widht;
      |                  ^~~~~
END
printf 'kernel k() { \0 }' >byte.kdl
expect_status 1 "$KGENC" byte.kdl
expect_text stderr 'byte.kdl:1:14: error: unexpected byte 0x00'

# One message, although the file is checked for each ISA.
echo 'kernel k(spare: i64) { }' >once.kdl
expect_status 0 "$KGENC" once.kdl
[ "$(grep -c 'never used' stderr)" = 1 ] || fail "$(cat stderr)"

on_terminal() {
    "${PYTHON:?}" -c 'import pty, sys; pty.spawn(sys.argv[1:])' env TERM=xterm "$@" "$KGENC" look.kdl </dev/null >shown
}
on_terminal NO_COLOR=
expect_text shown $'\033[1;31merror:'
on_terminal NO_COLOR=1
expect_text shown "look.kdl:2:15: error: unknown name"
