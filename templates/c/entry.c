{{#tables}}
{{tables}}
{{/tables}}
{{#variants}}
{{text}}
{{/variants}}
{{#dispatches}}
typedef {{variant_head}};
static {{variant_type}} {{chooser}}, *{{chosen}} = {{chooser}};

/* Only the first call comes here. Threads that race all store the same value. */
static KGEN_COLD {{chooser_head}} {
    const int {{level}} = kg_choose_isa();
    {{#no_variant}}
    if ({{level}} < 0) {
        {{no_variant}};
        return{{#has_result}} 0{{/has_result}};
    }
    {{/no_variant}}
    {{#variants}}
    {{#first}}
    {{variant_type}} *{{variant}} =
    {{/first}}
        {{^last}}{{level}} == KGEN_LEVEL_{{ISA}} ? {{function}} :{{/last}}{{#last}}{{function}};{{/last}}
    {{/variants}}
    __atomic_store_n(&{{chosen}}, {{variant}}, __ATOMIC_RELAXED);
    {{#has_result}}return {{/has_result}}{{call}};
}

{{/dispatches}}
{{^is_exported}}static {{/is_exported}}{{head}} {
    {{#dispatches}}
    {{variant_type}} *{{variant}} = __atomic_load_n(&{{chosen}}, __ATOMIC_RELAXED);
    {{/dispatches}}
    {{#checks}}
    {{^first}}else {{/first}}if ({{is_broken}})
        {{failure}};
    {{#last}}
    else
        {{#has_result}}return {{/has_result}}{{call}};
    {{#has_result}}
    return 0;
    {{/has_result}}
    {{/last}}
    {{/checks}}
    {{^checks}}
    {{#has_result}}return {{/has_result}}{{call}};
    {{/checks}}
}
{{#mpi}}

{{>mpi/entry.c}}{{/mpi}}