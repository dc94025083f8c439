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
{{>fortran/renames.f90}}
