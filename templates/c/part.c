{{! Under --split, how the entry point reaches one ISA's code in another file. }}
{{head}};
{{#call}}
{{head}} {
    {{#has_result}}return {{/has_result}}{{call}};
}
{{/call}}
