    {{#checks}}
    if ({{is_broken}})
        return kgen_refuse("{{name}}", {{reason}});
    {{/checks}}
