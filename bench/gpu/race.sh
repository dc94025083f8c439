#!/bin/bash
# Races the generated GPU kernels against plain CUDA and NVIDIA's libraries, on an NVIDIA card.
#
#   bench/gpu/race.sh [--build-only] FOLDER [KERNEL[:TARGET:NAME=VALUE,...]]...
#
# FOLDER holds what is built. `gemm:cuda:k_depth=8` adds a contender with other choices than the default schedule's.
# KGENC, NVCC, CC, CFLAGS and LDFLAGS have their usual meanings.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
: "${KGENC:=kgenc}" "${NVCC:=nvcc}" "${CC:=cc}" "${CFLAGS:=}" "${LDFLAGS:=}"
read -ra cflags <<<"$CFLAGS"
read -ra ldflags <<<"$LDFLAGS"
runs=true
[ "${1:-}" != --build-only ] || { runs=false && shift; }
folder=${1:?usage: race.sh [--build-only] FOLDER [KERNEL[:TARGET:NAME=VALUE,...]]...}
shift
mkdir -p "$folder"
nvcc=("$NVCC" -O2 -std=c++17 -arch=native -cudart shared "${cflags[@]}")

# build KERNEL TARGET [NAME=VALUE,...]
build() {
    local name=$1 target=$2 choices=${3:-} options=() definitions
    local stem=$folder/$name.$target${choices:+:$choices} work
    work=$(mktemp -d -p "$folder")
    case $name in
    copy) return ;;
    launch) options=("$here/../../examples/saxpy.kdl") ;;
    smallmm*) options=("$here/../../examples/smallmm.kdl" -D "N=${name#smallmm}") ;;
    *) options=("$here/../../examples/$name.kdl") ;;
    esac
    [ -f "${options[0]}" ] || options=("$here/../extra/$name.kdl")
    [ -f "${options[0]}" ] || options=("$here/others.kdl" -k "$name")
    IFS=, read -ra definitions <<<"$choices"
    "$KGENC" "${options[@]}" "${definitions[@]/#/-D}" -t "$target" -o "$work/kernel"
    if [ "$target" = cuda ]; then
        "${nvcc[@]}" -shared -Xcompiler -fPIC -o "$work/kernel.so" "$work/kernel.cu"
    else
        "$CC" -O2 "${cflags[@]}" -shared -fPIC -o "$work/kernel.so" "$work/kernel_cl.c" "${ldflags[@]}" -lOpenCL
    fi
    mv "$work/kernel.so" "$stem.so"
    rm -r "$work"
}

[ $# -gt 0 ] || set -- copy launch saxpy dot transpose blackscholes smallmm5 smallmm8 magicfilter gemm spmv histogram \
    nbody element laplace mandelbrot jacobi heat3d blur gram lennard_jones luma nearest paths softmax thomas \
    gemv colsum horner threshold
jobs=()
if ! [ "$folder/race" -nt "$here/race.cu" ]; then
    "${nvcc[@]}" -o "$folder/race" "$here/race.cu" "${ldflags[@]}" -lcublas -lcusparse -lOpenCL -ldl &
    jobs+=($!)
fi
for entry; do
    IFS=: read -r name target choices <<<"$entry"
    for target in ${target:-cuda opencl}; do
        while [ "$(jobs -rp | wc -l)" -ge "$(nproc)" ]; do sleep 0.1; done
        [ -f "$folder/$name.$target${choices:+:$choices}.so" ] || { build "$name" "$target" "$choices" & jobs+=($!); }
    done
done
status=0
for job in "${jobs[@]}"; do wait "$job" || status=1; done
! $runs || "$folder/race" "$folder" "${@%%:*}"
exit "$status"
