{{! The program is built from memory, where no #include could find the header. }}
{{#source}}
{{source}}
{{/source}}
static inline {{result}} {{wrapper}}({{#parameters}}{{type}} kg_{{place}}{{^last}}, {{/last}}{{/parameters}}{{^parameters}}void{{/parameters}}) { return {{name}}({{#parameters}}kg_{{place}}{{^last}}, {{/last}}{{/parameters}}); }
