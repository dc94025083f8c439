TESTS += tests/builds/automake.sh tests/builds/cmake.sh tests/builds/make.sh tests/builds/meson.sh
