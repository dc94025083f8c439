/* Recorded cases: FOLDER/KERNEL/CASE holds NAME.in.npy for each input and NAME.out.npy for each output. In BOAST's
 * layout the files are NAME.in and NAME.out, and hold the bytes as they lie in memory. */
#pragma once

#include "base/list.h"
#include "check/arrays.h"

/* That of the kernel if `label` is NULL. */
const char *recording_folder(Arena *arena, const char *root, const char *kernel, const char *label);
/* The names of the folders in that of a kernel, sorted. */
StringList recording_cases(Arena *arena, const char *folder);

bool recording_write(Arena *arena, const char *folder, const Arrays *inputs, const Arrays *outputs, KgenError *error);
/* Adds "NAME=VALUE" for each by-value parameter. */
bool recording_read_scalars(Arena *arena, const char *folder, const KgenKernel *kernel, StringList *settings,
                            KgenError *error);
bool recording_read_inputs(Arena *arena, const char *folder, const Arrays *inputs, KgenError *error);
/* Only the result may be missing, and then keeps its value. */
bool recording_read_outputs(Arena *arena, const char *folder, const Arrays *outputs, KgenError *error);
