! {{banner}}
{{#is_cuda}}
! Arrays and results are addresses in the current device's memory. Each function adds its work to the stream, which
! may be c_null_ptr, and gives a cudaError_t: 0 for success.
{{/is_cuda}}
{{^is_cuda}}
! The last index of a row-major array is its first in Fortran: a[i, j] is a(j, i).
{{/is_cuda}}
module {{inner_module}}
  use, intrinsic :: iso_c_binding
  implicit none
  private
{{#structs}}

  type, public, bind(C) :: {{type_name}}
    {{#fields}}
    {{#struct}}type({{struct}}){{/struct}}{{^struct}}{{type}}{{/struct}} :: {{name}}{{#reversed_extents}}{{#first}}({{/first}}{{extent}}{{^last}}, {{/last}}{{#last}}){{/last}}{{/reversed_extents}}
    {{/fields}}
  end type {{type_name}}
{{/structs}}
{{#entries}}

  public :: {{interface}}
  interface
    {{#documentation}}
    !>{{line}}
    {{/documentation}}
    {{unit}} {{interface}}({{arguments}}) bind(C, name="{{symbol}}")
      import
      {{#parameters}}
      {{#is_value}}
      {{type}}, value :: {{name}}
      {{/is_value}}
      {{^is_value}}
      {{#is_cuda}}
      ! {{declaration}}
      type(c_ptr), value :: {{name}}
      {{/is_cuda}}
      {{^is_cuda}}
      ! {{declaration}}
      {{#struct}}type({{struct}}){{/struct}}{{^struct}}{{type}}{{/struct}}, intent(in{{#is_written}}out{{/is_written}}) :: {{name}}{{#has_extents}}(*){{/has_extents}}
      {{/is_cuda}}
      {{/is_value}}
      {{/parameters}}
      {{#is_cuda}}
      {{#result}}
      ! out: {{element}}
      type(c_ptr), value :: {{answer}}
      {{/result}}
      type(c_ptr), value :: {{stream}}
      integer(c_int) :: {{interface}}
      {{/is_cuda}}
      {{^is_cuda}}
      {{#result}}
      {{type}} :: {{interface}}
      {{/result}}
      {{/is_cuda}}
    end {{unit}} {{interface}}
  end interface
{{/entries}}
end module {{inner_module}}
{{>fortran/renames.f90}}
