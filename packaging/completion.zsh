#compdef headroom
# zsh completion for headroom. Commands and flags come from its own help.

local -a choices
local dashes=${words[(i)--]}

if (( CURRENT == 2 )); then
  choices=(${(f)"$($words[1] --help | sed -n 's/^  headroom \([a-z]*\) .*  \(.*\)/\1:\2/p')"})
  _describe command choices
elif [[ $words[2] == run ]] && (( dashes < CURRENT )); then
  shift $dashes words
  (( CURRENT -= dashes ))
  _normal
elif [[ $PREFIX == -* ]]; then
  choices=(${(fu)"$($words[1] $words[2] --help 2> /dev/null | grep -oE -- '--[a-z][a-z0-9-]+')"})
  compadd -a choices
elif [[ $words[2] == (threads|top|doctor) ]]; then
  _pids
else
  _files
fi
