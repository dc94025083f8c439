#!/bin/bash
# The Meson recipe.
# shellcheck source=tests/builds/lib.sh
. "${top_srcdir:?}/tests/builds/lib.sh"
need meson ninja
install_in "moved here"
enter_project meson
meson setup build -Doptimization=0
expect_rebuilds build ninja -C build -j4

need_cross_tools
cat >arm.ini <<'END'
[binaries]
c = 'aarch64-linux-gnu-gcc'
[host_machine]
system = 'linux'
cpu_family = 'aarch64'
cpu = 'aarch64'
endian = 'little'
END
meson setup arm -Doptimization=0 --cross-file arm.ini
ninja -C arm
expect_arm arm
