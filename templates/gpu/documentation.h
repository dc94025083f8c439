{{#documentation}}
{{#first}}/**{{/first}}{{^first}} *{{/first}}{{line}}{{#last}} */{{/last}}
{{/documentation}}
