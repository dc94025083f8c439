" An unrelated configuration language has the same extension, and its files hold no such item.
autocmd BufRead *.kdl if search('^\s*\%(\%(kernel\|fn\)\s\+\w\+\s*(\|\%(const\|param\)\s\+\w\+.*=.*;\|struct\s\+\w\+\s*{\)', 'cnw') | set filetype=kgen | endif
autocmd BufNewFile *.kdl setfiletype kgen
