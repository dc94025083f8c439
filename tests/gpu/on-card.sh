#!/bin/bash
# On an NVIDIA card: the launchers, every directive and the default schedules against the interpreter, and the same
# under compute-sanitizer's memcheck and racecheck. By hand: KGENC=/path/to/kgenc tests/gpu/on-card.sh
top_srcdir=${top_srcdir:-$(cd "$(dirname "$0")/../.." && pwd)}
# shellcheck source=tests/lib.sh
. "$top_srcdir/tests/lib.sh"
"$(dirname "$KGENC")/kgen-run" query device -t cuda >about 2>&1 || skip "$(cat about)"
for tool in nvcc compute-sanitizer; do command -v $tool >/dev/null || skip "$tool is not installed"; done

launchers() {
    "$KGENC" "$top_srcdir/tests/gpu/launchers.kdl" -t cuda
    nvcc -arch=native -I. -o program "$top_srcdir/tests/gpu/launchers.cu" launchers.cu && ./program
}

# examine FILE [NAME=VALUE]...
examine() {
    local options=("$top_srcdir/$1" -t cuda) tool
    shift
    "$KGENC" check "${options[@]}" "${@/#/--set=}" || return
    for tool in memcheck racecheck; do
        compute-sanitizer --tool $tool --error-exitcode 9 "$KGENC" run "${options[@]}" "${@/#/--set=}" --repeat 1 --peaks no || return
    done
}

jobs=()
start() {
    "$@" >"log-${#jobs[@]}" 2>&1 &
    jobs+=("$! $*")
}
start launchers
for name in language schedules stencils; do start examine tests/gpu/$name.kdl; done
# The sizes are ragged, and just large enough for the version with tiles.
while read -ra case; do start examine "${case[@]}"; done <<'END'
examples/blackscholes.kdl n=5003
examples/dot.kdl n=50003
examples/dot_simd.kdl n=503
examples/element.kdl elements=9
examples/gemm.kdl m=515 n=516 p=52
examples/heat3d.kdl nk=30 nj=61 ni=66 steps=7
examples/histogram.kdl n=50003
examples/jacobi.kdl nj=90 ni=1100 steps=27
examples/laplace.kdl h=19 w=101
examples/magicfilter.kdl n=70 ndat=45
examples/mandelbrot.kdl h=19 w=41
examples/nbody.kdl n=333
examples/saxpy.kdl n=5003
examples/smallmm.kdl count=101
examples/spmv.kdl rows=301
examples/transpose.kdl rows=131 cols=140
bench/extra/blur.kdl h=19 w=101
bench/extra/gram.kdl m=515 n=516 p=50
bench/extra/lennard_jones.kdl n=333
bench/extra/luma.kdl h=19 w=301
bench/extra/nearest.kdl n=524301 k=3
bench/extra/paths.kdl n=516
bench/extra/softmax.kdl rows=33
bench/extra/thomas.kdl count=301
END

failures=0
for number in "${!jobs[@]}"; do
    wait "${jobs[number]%% *}" && echo "ok: ${jobs[number]#* }" && continue
    echo "FAILED: ${jobs[number]#* }" && { grep -m 12 ^===== "log-$number" || true; tail -n 20 "log-$number"; }
    failures=$((failures + 1))
done
[ $failures = 0 ] || fail "$failures of ${#jobs[@]}"
