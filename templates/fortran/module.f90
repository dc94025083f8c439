! {{banner}}
module {{inner_module}}
{{#kinds}}
  use, intrinsic :: iso_c_binding, only: {{kinds}}
{{/kinds}}
  implicit none
  private
{{#entries}}
  public :: {{inner_name}}
{{/entries}}
{{#constants}}

  {{constants}}
{{/constants}}

contains
{{#helpers}}

  {{helpers}}
{{/helpers}}
{{#entries}}

  {{procedure}}
{{/entries}}
end module {{inner_module}}
{{#renames}}

! Fortran has its own use for some of these names, so they are given only here.
module {{module}}
{{#entries}}
  use {{inner_module}}, only: {{#is_renamed}}{{name}} => {{/is_renamed}}{{inner_name}}
{{/entries}}
  implicit none
end module {{module}}
{{/renames}}
