#compdef whimbrel
local -a choices
choices=(${(f)"$(whimbrel --complete "${(@)words[2,CURRENT]}")"})
compadd -a choices || _files
