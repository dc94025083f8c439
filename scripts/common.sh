# shellcheck shell=bash
# Sourced by the scripts in this folder: installs what a Debian or Ubuntu machine lacks, and builds.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
jobs=$(nproc)

build_packages=(gcc g++ make autoconf automake pkg-config flex bison libyaml-dev libjansson-dev libisl-dev libgmp-dev)
target_packages=(gfortran pocl-opencl-icd ocl-icd-opencl-dev)

# install_packages [PACKAGE]...: those above, and these.
install_packages() {
    local package missing=() as_root=()
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian or Ubuntu; trusting that these are installed: ${build_packages[*]} $*"
        return
    fi
    for package in "${build_packages[@]}" "${target_packages[@]}" "$@"; do
        [ "$(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
    done
    [ ${#missing[@]} != 0 ] || return 0
    echo "Installing with apt-get: ${missing[*]}"
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# configure FOLDER [ARGUMENT]...: a folder that is configured keeps its arguments, and looks for new packages.
configure() {
    local folder=$root/$1
    shift
    [ -f "$root/configure" ] || (cd "$root" && autoreconf -i)
    mkdir -p "$folder"
    if [ -f "$folder/config.status" ]; then
        (cd "$folder" && ./config.status -q --recheck && ./config.status -q)
    else
        (cd "$folder" && ../configure -q "$@")
    fi
}

# make_in FOLDER [ARGUMENT]...
make_in() {
    make -s -C "$root/$1" -j"$jobs" --no-print-directory "${@:2}"
}

# build FOLDER [CFLAGS]: with KGENC_WERROR set, the default flags make each warning an error.
build() {
    configure "$1" CFLAGS="${2--g -O2 ${KGENC_WERROR:+-Werror}}"
    echo "Building in $root/$1"
    make_in "$1" >/dev/null
}
