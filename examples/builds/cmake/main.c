#include "ramp.h"

#include <stdio.h>

int main(void) {
    int32_t x[100];
    ramp(100, x);
    printf("%d\n", x[6]);
}
