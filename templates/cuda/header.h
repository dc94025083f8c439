/* {{banner}} */
#ifndef KGEN_{{guard}}_CUDA_H
#define KGEN_{{guard}}_CUDA_H

#include <cuda_runtime_api.h>
#include <stdbool.h>
#include <stdint.h>

{{structs}}#ifdef __cplusplus
extern "C" {
#endif

/* Arrays and results are memory of the current device. Each call adds its work to the stream. */

{{#entries}}
{{>gpu/documentation.h}}
{{head}};

{{/entries}}
#ifdef __cplusplus
}
#endif

#endif
