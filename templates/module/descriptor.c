/* The descriptor of a kernel module: see kgen.h. */
#include "kgen.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#ifdef _OPENMP
#include <omp.h>
#endif

#define SCALAR(type, place, member) ((type)arguments[place].value.member)
#define ARRAY(type, place) ((type *)arguments[place].data)

{{helpers}}

{{tables}}
static int kgen_threads(int count, void (*visit)(int thread, void *data), void *data);
{{#has_ranks}}
int kgen_call_ranks(int kernel, int variant, int threads, const KgenParameter *parameters, int count,
                    const KgenArgument *arguments, double *untimed_seconds);
{{/has_ranks}}
{{#kernels}}

static const KgenParameter kgen_parameters_{{k}}[] = {
{{#parameters}}
    { {{name}}, KGEN_{{role}}, KGEN_{{type}}, {{rank}}, {{alignment}}, {{is_f16}} },
{{/parameters}}
    {0}};

static const char *kgen_shape_{{k}}(KgenArgument *arguments) {
{{#checks}}
    if (!({{condition}})) return {{reason}};
{{/checks}}
{{#parameters}}
{{#dimensions}}
    arguments[{{p}}].extent[{{d}}] = {{extent}};
    arguments[{{p}}].stride[{{d}}] = {{stride}};
{{/dimensions}}
{{/parameters}}
    return NULL;
}

static double kgen_count_flops_{{k}}(const KgenArgument *arguments) {
    double total = {{#is_counted}}0{{/is_counted}}{{^is_counted}}-1{{/is_counted}};
    {{tally}}
    return total;
}
{{#cases}}

static const char *kgen_set_scalars_{{k}}_{{c}}(KgenArgument *arguments) {
{{#scalars}}
{{#value}}
    if (!arguments[{{p}}].is_set) arguments[{{p}}].value.{{member}} = {{value}};
{{/value}}
{{^value}}
    if (!arguments[{{p}}].is_set) return {{name}};
{{/value}}
{{/scalars}}
    return NULL;
}

static void kgen_state_work_{{k}}_{{c}}(const KgenArgument *arguments, double *kgen_flops, double *kgen_bytes) {
{{#flops}}
    *kgen_flops = {{flops}};
{{/flops}}
{{#bytes}}
    *kgen_bytes = {{bytes}};
{{/bytes}}
}
{{#inputs}}

static void kgen_compute_{{k}}_{{c}}_{{i}}(const KgenArgument *arguments, KgenValue *values) {
{{#values}}
    values[{{place}}].{{member}} = {{value}};
{{/values}}
    {{fill}}
}
{{/inputs}}

static const KgenInput kgen_inputs_{{k}}_{{c}}[] = {
{{#inputs}}
    { {{p}}, KGEN_INPUT_{{kind}}, kgen_compute_{{k}}_{{c}}_{{i}}, {{count}}, {{path}} },
{{/inputs}}
    {0}};
{{/cases}}

static const KgenCase kgen_cases_{{k}}[] = {
{{#cases}}
    { {{label}}, {{repeat}}, {{tolerance}}, kgen_set_scalars_{{k}}_{{c}}, {{input_count}}, kgen_inputs_{{k}}_{{c}},
     kgen_state_work_{{k}}_{{c}} },
{{/cases}}
    {0}};
{{#variants}}

{{! Declared here under a name of our own, so that this file needs no header of CUDA's or OpenCL's. }}
{{#is_queued}}int{{/is_queued}}{{^is_queued}}{{result}}{{^result}}void{{/result}}{{/is_queued}} kgen_entry_{{k}}_{{v}}(
{{#parameters}}
    {{^first}}, {{/first}}{{#is_array}}void *{{/is_array}}{{^is_array}}{{c_type}}{{/is_array}}
{{/parameters}}
{{#is_queued}}
    {{#parameters}}{{#last}}, {{/last}}{{/parameters}}{{#result}}void *, {{/result}}void *
{{/is_queued}}
    ) __asm__("{{symbol}}");

static int kgen_call_{{k}}_{{v}}(const KgenArgument *arguments, void *result, void *queue) {
{{#has_ranks}}
    return kgen_call_ranks({{k}}, {{v}}, kgen_threads(0, NULL, NULL), kgen_parameters_{{k}}, {{parameter_count}}, arguments, queue);
{{/has_ranks}}
{{^has_ranks}}
    {{#is_queued}}return {{/is_queued}}{{^is_queued}}{{#result}}*({{result}} *)result = {{/result}}{{/is_queued}}kgen_entry_{{k}}_{{v}}(
{{#parameters}}
        {{^first}}, {{/first}}{{#is_array}}arguments[{{p}}].buffer{{/is_array}}{{^is_array}}SCALAR({{c_type}}, {{p}}, {{member}}){{/is_array}}
{{/parameters}}
{{#is_queued}}
        {{#parameters}}{{#last}}, {{/last}}{{/parameters}}{{#result}}result, {{/result}}queue
{{/is_queued}}
    );
    return 0;
{{/has_ranks}}
}
{{#test}}

static bool kgen_is_supported_{{k}}_{{v}}(void) {
    {{test_setup}}
    return {{test}};
}
{{/test}}
{{/variants}}

static const KgenVariant kgen_variants_{{k}}[] = {
{{#variants}}
    { {{name}}, {{target}}, {{isa}}, {{flags}}, KGEN_{{device}},
     {{#test}}kgen_is_supported_{{k}}_{{v}}{{/test}}{{^test}}NULL{{/test}}, kgen_call_{{k}}_{{v}} },
{{/variants}}
};
{{/kernels}}

static const KgenKernel kgen_kernels[] = {
{{#kernels}}
    { {{name}}, {{parameter_count}}, kgen_parameters_{{k}}, KGEN_{{result_type}}, kgen_shape_{{k}}, kgen_count_flops_{{k}},
     {{case_count}}, kgen_cases_{{k}}, {{variant_count}}, kgen_variants_{{k}} },
{{/kernels}}
    {0}};

static int kgen_threads(int count, void (*visit)(int thread, void *data), void *data) {
#ifdef _OPENMP
    if (count > 0) omp_set_num_threads(count);
    if (visit) {
#pragma omp parallel
        visit(omp_get_thread_num(), data);
    }
    return omp_get_max_threads();
#else
    if (visit) visit(0, data);
    return 1;
#endif
}

/* By this, `kgenc build` knows a file that it may replace. */
__attribute__((used)) static const char kgen_mark[] = "kgenc module";

__attribute__((visibility("default"))) const KgenModule kgen_module = {
    KGEN_ABI_VERSION, {{module}}, {{generator}}, {{source_hash}}, {{kernel_count}}, kgen_kernels, kgen_threads};
{{#has_main}}

int kgen_runner_main(int argc, char **argv, const KgenModule *built_in);

int main(int argc, char **argv) {
    return kgen_runner_main(argc, argv, &kgen_module);
}
{{/has_main}}
