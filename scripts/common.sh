# shellcheck shell=bash
# Sourced by the scripts in this folder: installs what a Debian or Ubuntu machine lacks, and builds.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
jobs=$(nproc)

build_packages=(gcc g++ make autoconf automake pkg-config flex bison libyaml-dev libjansson-dev libisl-dev)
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

# build FOLDER [CONFIGURE_ARGUMENT]...: configures the folder, the first time, and builds in it.
build() {
    local folder=$root/$1
    shift
    [ -f "$root/configure" ] || (cd "$root" && autoreconf -i)
    mkdir -p "$folder"
    [ -f "$folder/Makefile" ] || (cd "$folder" && ../configure -q "$@")
    echo "Building in $folder"
    make -s -C "$folder" -j"$jobs" --no-print-directory >/dev/null
}
