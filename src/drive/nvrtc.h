/* NVRTC, which compiles device code in a fraction of nvcc's time because it reads no headers and starts no programs. */
#pragma once

#include "drive/driver.h"
#include "drive/steps.h"

/* The library that belongs to the nvcc on PATH. NULL if there is none, if there is no device to compile for, or if the
 * user has set NVCC or NVCCFLAGS, which only nvcc could honour. */
const char *nvrtc_library(Driver *driver);
/* Compiles the first file of a generation that `is_for_nvrtc`, to assembly text that holds the image. */
Step *nvrtc_step(Driver *driver, const char *library, const Generation *generation);
