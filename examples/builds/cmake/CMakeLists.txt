# cmake -B build && cmake --build build
cmake_minimum_required(VERSION 3.20)
project(demo C)
find_package(kgenc 0.1 REQUIRED)

add_executable(demo main.c)
kgenc_add_kernels(demo ramp.kdl)
