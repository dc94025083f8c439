/* A whole program for a board with no C library. It ends with the number of the first step that fails, or 0.
 * bare_metal.sh defines the kernel's hooks as the functions here. */
#include <stddef.h>
#include <stdint.h>

float smooth(int64_t n, int64_t steps, float *a);

static char pool[256];
static int failures, blocks;

void board_fail(void) {
    failures++;
}

void *board_take(size_t bytes) {
    if (bytes > sizeof pool) return NULL;
    blocks++;
    return pool;
}

void board_give_back(void) {
    blocks--;
}

float fabsf(float x) {
    return x < 0 ? -x : x;
}

int board_run(void) {
    static float small[5] = {0, 0, 16, 0, 0}, large[1000];
    if (smooth(5, 2, small) != 4 || small[2] != 6 || failures || blocks) return 1;
    smooth(2, 1, small);
    if (failures != 1) return 2;
    smooth(1000, 1, large);
    return failures != 2 || blocks ? 3 : 0;
}

#ifdef __or1k__
/* The emulator takes Linux's exit call. */
void board_start(void) {
    const int outcome = board_run();
    register int status __asm__("r3") = outcome, call __asm__("r11") = 93;
    __asm__ volatile("l.sys 1" : : "r"(status), "r"(call));
}
#endif
