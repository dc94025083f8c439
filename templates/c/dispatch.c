enum { {{#levels}}KGEN_LEVEL_{{ISA}}{{^last}}, {{/last}}{{/levels}} };

/* The best variant that the processor and the operating system support and that KGEN_ISA allows, or else the least. */
static KGEN_COLD int kg_choose_isa(void) {
    static const char *const names[] = {{{#levels}}"{{isa}}"{{^last}}, {{/last}}{{/levels}}};
    const char *wanted = getenv("KGEN_ISA");
    int cap = (int)(sizeof names / sizeof *names) - 1;
    for (int level = 0; wanted && level < cap; level++)
        if (strcmp(wanted, names[level]) == 0) cap = level;
    {{#test_setup}}
    {{test_setup}}
    {{/test_setup}}
    {{#isas}}
    {{^last}}
    if (cap >= KGEN_LEVEL_{{ISA}}{{#test}} &&
        {{test}}{{/test}})
        return KGEN_LEVEL_{{ISA}};
    {{/last}}
    {{#last}}
    return {{#test}}{{test}} ? {{/test}}KGEN_LEVEL_{{ISA}}{{#test}} : -1{{/test}};
    {{/last}}
    {{/isas}}
}
