#!/bin/bash
# run_vectors.sh ISA...: builds what vectors.sh has put beside this script, and runs it where the processor can.
set -euo pipefail
cd "$(dirname "$0")"
flags="-Wall -Wextra -Werror ${KGEN_TEST_CFLAGS:--O1}"
status=0

# emulate_arm SVE_BYTES
emulate_arm() {
    compiler=${KGEN_TEST_ARM_CC:-aarch64-linux-gnu-gcc}
    launcher="qemu-aarch64 -L /usr/aarch64-linux-gnu -cpu max,sve-default-vector-length=$1"
    command -v "${compiler%% *}" >/dev/null && command -v qemu-aarch64 >/dev/null
}

# Sets the compiler for an ISA and what starts its programs, or fails if this machine cannot build for it.
choose_tools() {
    compiler=${KGEN_TEST_CC:-cc} launcher=
    case $1:$(uname -m) in
    scalar:*) compiler="$compiler -std=c99 -pedantic" ;;
    vector*:* | neon:aarch64 | sse*:x86_64 | avx*:x86_64) ;;
    neon:* | sve:*) emulate_arm 48 ;;
    sve*:*) emulate_arm $((${1#sve} / 8)) && compiler="$compiler -march=armv8-a+sve -msve-vector-bits=${1#sve}" ;;
    *) return 1 ;;
    esac
}

can_run() {
    case $1 in
    sse4) grep -qw sse4_2 /proc/cpuinfo ;;
    avx2) grep -qw avx2 /proc/cpuinfo ;;
    avx512) grep -qw avx512vl /proc/cpuinfo ;;
    esac
}

# shellcheck disable=SC2086 # the tools and flags are lists of words
for isa in "$@"; do
    if ! choose_tools "$isa"; then
        echo "$isa: skipped, for want of a compiler or an emulator"
        continue
    fi
    $compiler $flags -fPIC -shared "$isa.c" -o "$isa.so" -lm
    if ! can_run "$isa"; then
        echo "$isa: compiled, but this processor cannot run it"
        continue
    fi
    echo "$isa:"
    ${compiler% -std=*} -O1 vector_driver.c -o "driver_$isa" -ldl -lm
    $launcher "./driver_$isa" "./$isa.so" "$isa.records" || status=1
    ${compiler% -std=*} $flags "math_$isa.c" math_ulps.c -o "ulps_$isa" -lm
    $launcher "./ulps_$isa" "${KGEN_TEST_BATCHES:-8}" || status=1
done
exit $status
