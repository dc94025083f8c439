#!/bin/bash
# The CMake package, with both usual generators.
# shellcheck source=tests/builds/lib.sh
. "${top_srcdir:?}/tests/builds/lib.sh"
need cmake ninja
install_in "moved here"
enter_project cmake
cp -R . ../ninja
cmake -B build -G "Unix Makefiles" -DCMAKE_BUILD_TYPE=Debug
expect_rebuilds build cmake --build build -j4

cd ../ninja || exit
cat >>CMakeLists.txt <<'END'
kgenc_add_kernels(parts SOURCES ramp.kdl SPLIT ISAS scalar vector BIND python OPTIONS --prefix my_ GENERATED_FILES files)
list(FILTER files INCLUDE REGEX "_vector[.]c$")
set_property(SOURCE ${files} APPEND PROPERTY COMPILE_DEFINITIONS my_ramp_vector=flags_arrived)
END
cmake -B build -G Ninja
expect_rebuilds build cmake --build build -j4
nm build/libparts.a >symbols
expect_text symbols "T flags_arrived"
expect_text symbols "T my_ramp_scalar"
test -f build/kgenc/parts/ramp.py
kgenc tune ramp.kdl --set n=64 --budget 1 --threads 1 --isa scalar
ninja -C build -v kgenc/demo/ramp.c | grep -F -- --tuned=
echo 'kgenc_add_kernels(other ramp.kdl TARGET fortran)' >>CMakeLists.txt
expect_status 1 cmake -B build
expect_text stderr "need Fortran"

need_cross_tools
cd ../cmake || exit
cmake -B arm -G Ninja -DCMAKE_BUILD_TYPE=Debug -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc
cmake --build arm
expect_arm arm
