# shellcheck shell=bash
# What the tests of build tools share. Each builds its project of examples/builds, whose `demo` prints 6 * GAIN.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"
unset MAKEFLAGS MFLAGS MAKELEVEL CC CFLAGS FC LDFLAGS TESTS KGENC

need() {
    for program; do command -v "$program" >/dev/null || skip "there is no $program"; done
}

# install_in FOLDER: installs kgenc, moves it to that folder, and puts it on PATH.
install_in() {
    make -s -C "${top_builddir:?}" install DESTDIR="$scratch/staged" >/dev/null
    prefix=$scratch/$1
    local program
    program=$(find "$scratch/staged" -path '*/bin/kgenc')
    mv "${program%/bin/kgenc}" "$prefix"
    PATH=$prefix/bin:$PATH
}

# enter_project NAME: a copy of the installed example, in a path with spaces.
enter_project() {
    mkdir "$scratch/my work"
    cp -R "$prefix/share/doc/kgenc/examples/builds/$1" "$scratch/my work/$1"
    cd "$scratch/my work/$1" || exit
}

expect_output() {
    local expected=$1 output
    output=$("${@:2}")
    [ "$output" = "$expected" ] || fail "${*:2} printed '$output', not '$expected'"
}

# expect_idle FOLDER COMMAND...: the build writes no source, object or program.
expect_idle() {
    touch "$scratch/before"
    "${@:2}"
    expect_output "" find "$1" -type f -newer "$scratch/before" \( -name '*.[cho]' -o -name '*.f90' -o -name 'demo*' \)
}

# expect_rebuilds FOLDER COMMAND...: the life of a project, which builds `demo` in that folder.
expect_rebuilds() {
    local kernel
    kernel=$(grep -l '^import' ./*.kdl)
    "${@:2}"
    expect_output 12 "$1/demo"
    expect_idle "$@"
    echo 'const GAIN = 3;' >gain.kdl
    "${@:2}"
    expect_output 18 "$1/demo"
    rm gain.kdl
    sed -i 's/^import.*/const GAIN = 4;/' "$kernel"
    "${@:2}"
    expect_output 24 "$1/demo"
    expect_idle "$@"
}

# expect_arm FOLDER: after expect_rebuilds, that folder holds a build for AArch64.
expect_arm() {
    grep -rq --include='*.c' arm_neon.h "$1" || fail "the code in $1 is not for NEON"
    expect_output 24 qemu-aarch64 -L /usr/aarch64-linux-gnu "$1/demo"
}

need_cross_tools() {
    need aarch64-linux-gnu-gcc qemu-aarch64
}
