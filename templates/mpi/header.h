/** {{name}} on the ranks of a Cartesian communicator, whose dimensions divide {{#axes}}{{#index}}{{^first}}, {{/first}}{{index}}{{/index}}{{/axes}}; it may have fewer.
 * Every rank calls it with the same scalars, which describe the whole grid. Of each array that has helpers below, it
 * passes its own dense block, with no halo; other arrays are whole. Gives MPI_SUCCESS or an MPI error code. */
{{head}};
{{#arrays}}
{{#array}}
/** The first index and the extent of this rank's block of {{array}}, for each of its {{rank}} dimensions. Either may be NULL. */
{{locate_head}};
/** These two are collective. Only the rank `{{root}}` uses `{{whole_array}}`. */
{{scatter_head}};
{{gather_head}};
{{/array}}
{{/arrays}}
