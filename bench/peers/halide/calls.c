#include <stdint.h>

#if __has_include(<HalideRuntime.h>)
#include <HalideRuntime.h>

int halide_laplace(halide_buffer_t *source, halide_buffer_t *result);

void laplace(int64_t h, int64_t w, const uint8_t *src, uint8_t *dst) {
    int32_t row = 3 * (int32_t)w, rows = (int32_t)h;
    halide_dimension_t whole[] = {{0, row, 1, 0}, {0, rows, row, 0}};
    halide_dimension_t inside[] = {{3, row - 6, 1, 0}, {1, rows - 2, row, 0}};
    halide_buffer_t source = {.host = (uint8_t *)src, .type = {halide_type_uint, 8, 1}, .dimensions = 2, .dim = whole};
    halide_buffer_t result = {.host = dst + row + 3, .type = source.type, .dimensions = 2, .dim = inside};
    halide_laplace(&source, &result);
}
#endif
