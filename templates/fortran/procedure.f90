{{#documentation}}
!> {{line}}
{{/documentation}}
{{! `recursive` keeps local arrays off static storage, so that several threads may call at once. }}
recursive {{unit}} {{name}}({{arguments}}){{#result}} result({{result}}){{/result}} bind(C, name="{{label}}")
{{#declarations}}
  {{declarations}}

{{/declarations}}
{{#unused}}
  associate (unused => {{name}}); end associate
{{/unused}}
{{#body}}
  {{body}}
{{/body}}
end {{unit}} {{name}}
