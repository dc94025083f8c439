#include "power.h"

#include <stdio.h>

int main(void) {
    printf("%g\n", power(3, (double[]){1, -1, 2}));
}
