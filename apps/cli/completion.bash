# shellcheck shell=bash
# The program answers from its own flag definitions, so this serves any that is built on sheaf.
_sheaf() { mapfile -t COMPREPLY < <("$1" --complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null); }
complete -o default -F _sheaf sheaf
