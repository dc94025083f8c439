/* The threads of this process, and the CPUs that they run on. */
#pragma once

/* How many CPUs the process may use at present. */
int kgen_cpu_count(void);
/* Runs `work` on `count` new threads at once, each bound to a CPU, and waits for them. */
void kgen_on_threads(int count, void (*work)(int thread, void *data), void *data);
