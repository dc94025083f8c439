/* The threads of this process, and the CPUs that they run on. */
#pragma once

/* CPU time below this is the cost of reading the clocks. */
#define KGEN_RESTING_SECONDS 20e-6

/* How many CPUs the process may use at present. */
int kgen_cpu_count(void);
/* Waits, briefly, until the other threads rest, and gives the CPU seconds that they have used. */
double kgen_others_seconds(void);
/* Runs `work` on `count` new threads at once, each bound to a CPU, and waits for them. */
void kgen_on_threads(int count, void (*work)(int thread, void *data), void *data);
