/* The process's one folder of temporary files. It goes when the process ends, also by Ctrl-C or SIGTERM. */
#pragma once

/* Makes it in `parent`, unless it exists already. Gives NULL, with errno set, if it cannot. */
const char *scratch_folder(const char *parent);
/* Removes a folder that is in it. */
void scratch_remove(const char *path);
/* Removes those in `parent` that were left by a process which was killed outright. */
void scratch_sweep(const char *parent);
