/* {{banner}} */
#ifndef KGEN_{{guard}}_CL_H
#define KGEN_{{guard}}_CL_H

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#ifdef __APPLE__
#include <OpenCL/cl.h>
#else
#include <CL/cl.h>
#endif
#include <stdbool.h>
#include <stdint.h>

{{structs}}#ifdef __cplusplus
extern "C" {
#endif

/* Each call adds its work to the queue. The first for a context and device builds the program. */

{{#entries}}
{{>gpu/documentation.h}}
{{head}};

{{/entries}}
/* Releases the programs and work buffers that calls have kept. No call may be in progress. */
void {{release}}(void);

#ifdef __cplusplus
}
#endif

#endif
