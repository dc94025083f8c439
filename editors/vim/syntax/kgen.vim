" KDL, the kernel language of kgenc.
if exists('b:current_syntax')
  finish
endif
let b:current_syntax = 'kgen'

syntax keyword kgenItem import const param require struct extern fn kernel schedule bench
syntax keyword kgenStorage in out inout let var
syntax keyword kgenStatement if else while for forall by repeat next match break continue return assume
syntax keyword kgenBoolean true false
syntax match kgenType /\<\%(bool\|\%([iu]\%(8\|16\|32\|64\)\|f16\|bf16\|f32\|f64\)\%(x\d\+\)\=\)\>\|\<vec\ze\s*(/
syntax match kgenStorage /\<\%(colmajor\|texture\)\>\|\<\%(align\|stride\)\ze\s*(/
syntax match kgenNumber /\<0x[0-9a-fA-F_]\+\>\|\<\d[0-9_]*\%(\.\d[0-9_]*\)\=\%([eE][-+]\=\d\+\)\=\>/
syntax region kgenString start=/"/ skip=/\\./ end=/"/ oneline
syntax region kgenComment start=+/\*+ end=+\*/+ contains=@Spell
syntax match kgenComment +//.*+ contains=@Spell
syntax match kgenDocumentation +///.*+ contains=@Spell
syntax sync ccomment kgenComment

highlight default link kgenItem Keyword
highlight default link kgenStorage StorageClass
highlight default link kgenStatement Statement
highlight default link kgenBoolean Boolean
highlight default link kgenType Type
highlight default link kgenNumber Number
highlight default link kgenString String
highlight default link kgenComment Comment
highlight default link kgenDocumentation SpecialComment
