
/* What {{stem}}{{#is_cuda}}_cuda{{/is_cuda}}.py calls. Each gives null, or the reason for a failure. The aliases keep a library that Python has
 * already loaded from standing in for a kernel of the same name. */
{{^is_cuda}}
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
{{/is_cuda}}
{{#is_cuda}}

struct kg_python_pointer {
    void *address;
    template <typename T> operator T *() const { return (T *)address; }
};

static bool kg_python_is_elsewhere(const void *address) {
    cudaPointerAttributes attributes;
    int device = 0;
    return address && cudaGetDevice(&device) == cudaSuccess &&
           cudaPointerGetAttributes(&attributes, address) == cudaSuccess && attributes.type == cudaMemoryTypeDevice &&
           attributes.device != device;
}
{{/is_cuda}}
{{#entries}}

static __typeof__({{symbol}}) {{gate}}_own __attribute__((alias("{{symbol}}")));

{{#is_cuda}}
extern "C" __attribute__((visibility("default"))) const char *{{gate}}(
{{#parameters}}
    {{#is_value}}{{c}} {{/is_value}}{{^is_value}}void *{{/is_value}}kg_{{place}},
{{/parameters}}
    {{#result}}void *kg_result, {{/result}}cudaStream_t kg_stream) {
    {{#parameters}}
    {{^is_value}}
    if (kg_python_is_elsewhere(kg_{{place}})) return "{{name}} is not on the current device";
    {{/is_value}}
    {{/parameters}}
    {{#result}}
    if (kg_python_is_elsewhere(kg_result)) return "{{answer}} is not on the current device";
    {{/result}}
    const char *kg_failure = NULL;
    kg_python_failure = &kg_failure;
    const cudaError_t kg_status = {{gate}}_own(
        {{#parameters}}{{#is_value}}kg_{{place}}{{/is_value}}{{^is_value}}kg_python_pointer{kg_{{place}}}{{/is_value}}, {{/parameters}}{{#result}}kg_python_pointer{kg_result}, {{/result}}kg_stream);
    kg_python_failure = NULL;
    return kg_failure || kg_status == cudaSuccess ? kg_failure : cudaGetErrorName(kg_status);
}
{{/is_cuda}}
{{^is_cuda}}
__attribute__((visibility("default"))) const char *{{gate}}(
    {{#parameters}}{{#is_value}}{{c}} {{/is_value}}{{^is_value}}void *{{/is_value}}kg_{{place}}{{^last}}, {{/last}}{{#last}}{{#result}}, {{/result}}{{/last}}{{/parameters}}{{#result}}{{c}} *kg_result{{/result}}{{^result}}{{^parameters}}void{{/parameters}}{{/result}}) {
    const char *kg_failure = NULL;
    kg_python_failure = &kg_failure;
    {{#result}}*kg_result = {{/result}}{{gate}}_own({{#parameters}}kg_{{place}}{{^last}}, {{/last}}{{/parameters}});
    kg_python_failure = NULL;
    return kg_failure;
}
{{/is_cuda}}
{{/entries}}
