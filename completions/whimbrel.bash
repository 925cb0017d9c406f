# shellcheck shell=bash
_whimbrel() { mapfile -t COMPREPLY < <("$1" --complete "${COMP_WORDS[@]:1:COMP_CWORD}"); }
complete -o default -F _whimbrel whimbrel
