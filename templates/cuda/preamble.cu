/* These warnings are about variables and tests that are idle only for some values of a param. */
{{idle_warnings}}

/* The device's side. `index_t` has 32 bits when the launcher finds that every index fits in them. */
{{#tables}}

{{text}}{{/tables}}{{#device_helpers}}
{{device_helpers}}{{/device_helpers}}