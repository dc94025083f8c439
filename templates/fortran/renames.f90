{{#renames}}

! Fortran has its own use for some of these names, so they are given only here.
module {{module}}
{{#renamed}}
  use {{inner_module}}, {{name}} => {{inner_name}}
{{/renamed}}
  implicit none
end module {{module}}
{{/renames}}
