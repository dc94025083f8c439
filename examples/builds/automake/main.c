#include "total.h"

#include <stdio.h>

int main(void) {
    printf("%g\n", total_f32(2, (float[]){1, 2}) + total_f64(1, (double[]){3}));
}
