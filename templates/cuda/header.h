/* {{banner}} */
#ifndef KGEN_{{guard}}_{{API}}_H
#define KGEN_{{guard}}_{{API}}_H

#include <{{runtime_header}}_api.h>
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
