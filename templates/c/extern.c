{{! The prototype makes a mismatch with the header an error, and declares what a strict mode hides, such as j0. }}
{{#header}}
#include "{{header}}"
{{/header}}
#ifndef {{name}}
{{result}} {{name}}({{#parameters}}{{type}}{{^last}}, {{/last}}{{/parameters}}{{^parameters}}void{{/parameters}});
#endif
static inline {{result}} {{wrapper}}({{#parameters}}{{type}} kg_{{place}}{{^last}}, {{/last}}{{/parameters}}{{^parameters}}void{{/parameters}}) { return {{name}}({{#parameters}}kg_{{place}}{{^last}}, {{/last}}{{/parameters}}); }
