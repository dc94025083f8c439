elemental function {{wrapper}}({{#parameters}}a{{place}}{{^last}}, {{/last}}{{/parameters}}) result(r)
  {{#parameters}}
  {{type}}, value :: a{{place}}
  {{/parameters}}
  {{result}} :: r
  interface
    pure function foreign({{#parameters}}a{{place}}{{^last}}, {{/last}}{{/parameters}}) bind(C, name="{{name}}")
      import
      {{#parameters}}
      {{type}}, value :: a{{place}}
      {{/parameters}}
      {{result}} :: foreign
    end function
  end interface
  r = foreign({{#parameters}}a{{place}}{{^last}}, {{/last}}{{/parameters}})
end function
