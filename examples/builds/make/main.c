#include "amplify.h"

#include <stdio.h>

int main(void) {
    float x[] = {1, 2, 3};
    amplify(3, x);
    printf("%g\n", x[0] + x[1] + x[2]);
}
