if exists('b:did_ftplugin')
  finish
endif
let b:did_ftplugin = 1
let b:undo_ftplugin = 'setlocal comments< commentstring< include< smartindent<'

setlocal comments=s1:/*,mb:*,ex:*/,:///,:// commentstring=//\ %s include=^\\s*import smartindent
