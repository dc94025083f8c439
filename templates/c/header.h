/* {{banner}} */
#ifndef KGEN_{{guard}}_H
#define KGEN_{{guard}}_H

#include <stdbool.h>
#include <stdint.h>

{{structs}}#ifdef __cplusplus
extern "C" {
#endif

{{#entries}}
{{#documentation}}
{{#first}}/**{{/first}}{{^first}} *{{/first}}{{line}}{{#last}} */{{/last}}
{{/documentation}}
{{head}};

{{/entries}}
#ifdef __cplusplus
}
#endif

#endif
