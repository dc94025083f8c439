/* {{banner}} */

/* NVRTC has no standard headers. */
typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long int64_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned uint32_t;
typedef unsigned long uint64_t;
#define INT8_MIN (-128)
#define INT16_MIN (-32768)
#define INT32_MIN (-2147483647 - 1)
#define INT64_MIN (-9223372036854775807 - 1)
#define INFINITY (1.0f / 0.0f)
#define NAN (0.0f / 0.0f)

{{>cuda/preamble.cu}}{{#functions}}
namespace kgen_narrow {
typedef int32_t index_t;
extern "C" __global__ void {{launch_bounds}}
kgen_narrow_{{head}} {
{{body}}}
}

namespace kgen_wide {
typedef int64_t index_t;
extern "C" __global__ void {{launch_bounds}}
kgen_wide_{{head}} {
{{body}}}
}
{{/functions}}
