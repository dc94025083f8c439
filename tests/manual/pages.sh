#!/bin/bash
# The examples of the man pages, from an installation that has moved.
# shellcheck source=tests/builds/lib.sh
. "${top_srcdir:?}/tests/builds/lib.sh"
install_in moved

# example PAGE NUMBER
example() {
    sed -n '/^\.SH EXAMPLES/,$p' "$prefix/share/man/man${1##*.}/$1" |
        awk -v wanted="$2" '/^\.(fi|EE)/ { is_inside = 0 } is_inside; /^\.(nf|EX)/ { is_inside = ++count == wanted }' |
        sed 's/\\-/-/g; s/\\e/\\/g'
}

cp "$prefix/share/doc/kgenc/examples/saxpy.kdl" .
example kgenc.1 1 | bash -e
rm saxpy.[cho]
example kgenc.1 2 >Makefile
echo '#include "saxpy.h"
int main(void) { _Alignas(64) float x = 2, y = 1; saxpy(1, 3, &x, &y); return y != 7; }' >program.c
make
./program

example libkgen.3 1 >timer.c
read -ra flags < <(pkg-config --cflags --libs "$(find "$prefix" -name kgen.pc)")
# A library that was built under the sanitizers needs their runtime.
! grep -q __asan_init "$prefix/bin/kgen-run" || flags+=("-fsanitize=address,undefined")
cc -Wall -Werror timer.c "${flags[@]}" -o timer
./timer | grep -E '^[0-9.e-]+ s a call$'
