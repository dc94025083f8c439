
#ifdef {{#is_cuda}}KGEN_REPORT{{/is_cuda}}{{^is_cuda}}KGEN_FAIL{{/is_cuda}}
#error "with --bind python, this file defines that macro itself"
#endif
/* During a call from Python, where this thread leaves the reason for a failure. Other callers see no difference. */
__attribute__((weak, visibility("hidden"))) __thread const char **kg_python_failure;
{{#is_cuda}}
#define KGEN_REPORT(kernel, reason) \
    (kg_python_failure ? (void)(*kg_python_failure = reason) : (void)fprintf(stderr, "%s: %s\n", kernel, reason))
{{/is_cuda}}
{{^is_cuda}}
#define KGEN_FAIL(kernel, reason) \
    (kg_python_failure ? (void)(*kg_python_failure = reason) : (fprintf(stderr, "%s: %s\n", kernel, reason), abort()))
{{/is_cuda}}
