/* {{banner}} */
#ifndef KGEN_{{guard}}_H
#define KGEN_{{guard}}_H

{{#has_mpi}}
#include <mpi.h>
{{/has_mpi}}
#include <stdbool.h>
#include <stdint.h>

{{structs}}#ifdef __cplusplus
extern "C" {
#endif

{{#entries}}
{{#mpi}}
{{>mpi/header.h}}
{{/mpi}}
{{#is_exported}}
{{#documentation}}
{{#first}}/**{{/first}}{{^first}} *{{/first}}{{line}}{{#last}} */{{/last}}
{{/documentation}}
{{head}};
{{/is_exported}}

{{/entries}}
#ifdef __cplusplus
}
#endif

#endif
