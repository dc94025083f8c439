static kg_mpi_stencil {{describe}}({{sizes}}{{^sizes}}void{{/sizes}}) {
    const kg_mpi_stencil {{stencil}} = {
        .axes = {{axis_count}},
        .grid = { { {{#axes}}{{low}}, {{/axes}}}, { {{#axes}}{{high}}, {{/axes}}} },
        .below = { {{#axes}}{{below}}, {{/axes}}},
        .above = { {{#axes}}{{above}}, {{/axes}}},
        .reads_corners = {{reads_corners}},
        .depth = {{depth}},
        .count = {{array_count}},
        {{#arrays}}
        .arrays[{{k}}] = { sizeof({{element}}), {{is_written}}, {{is_column_major}}, {{rank}},
                       { {{#dimensions}}{ {{low}}, {{extent}}, {{axis}} }, {{/dimensions}}} },
        {{/arrays}}
    };
    return {{stencil}};
}

{{head}} {
    const bool {{is_sound}} = {{promises}}{{^promises}}true{{/promises}};
    const kg_mpi_stencil {{stencil}} = {{describe}}({{size_names}});
    const int64_t {{total}} = {{steps}};
    kg_mpi_run {{run}};
    const void *const {{blocks}}[] = { {{#arrays}}{{array}}{{^array}}&{{run}}{{/array}}, {{/arrays}}};
    kg_mpi_begin(&{{run}}, &{{stencil}}, {{blocks}}, {{total}}, {{is_sound}}, {{comm}});
    for (int64_t {{done}} = 0, {{count}}; {{done}} < {{total}} && {{run}}.status == MPI_SUCCESS; {{done}} += {{count}}) {
        const kg_mpi_piece *{{piece}};
        {{count}} = kg_mpi_min({{run}}.depth, {{total}} - {{done}});
        for (int {{number}} = 0; ({{piece}} = kg_mpi_piece_of_pass(&{{run}}, {{number}})); {{number}}++)
            {{box_function}}(
                {{#arguments}}
                {{whole}}{{^whole}}({{element}} *)(void *){{piece}}->data[{{k}}]{{/whole}},
                {{/arguments}}
                {{#axes}}
                {{#index}}
                {{piece}}->box.low[{{axis}}], {{piece}}->box.high[{{axis}}],
                {{/index}}
                {{/axes}}
                {{done}}, {{count}});
    }
    return kg_mpi_end(&{{run}});
}
{{#arrays}}
{{#array}}

{{locate_head}} {
    return kg_mpi_locate({{describe}}({{size_names}}), {{k}}, {{first_index}}, {{extents}}, {{comm}});
}

{{scatter_head}} {
    return kg_mpi_move({{describe}}({{size_names}}), {{k}}, {{whole_array}}, {{block}}, true, {{root}}, {{comm}});
}

{{gather_head}} {
    return kg_mpi_move({{describe}}({{size_names}}), {{k}}, {{whole_array}}, {{block}}, false, {{root}}, {{comm}});
}
{{/array}}
{{/arrays}}
