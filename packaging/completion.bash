# shellcheck shell=bash
# bash completion for headroom. Commands and flags come from its own help.

_headroom() {
  local word=${COMP_WORDS[COMP_CWORD]} choices i
  if [[ $COMP_CWORD -eq 1 ]]; then
    choices=$("$1" --help | sed -n 's/^  headroom \([a-z]*\) .*/\1/p')
  else
    for ((i = 2; i < COMP_CWORD; i++)); do
      [[ ${COMP_WORDS[1]} == run && ${COMP_WORDS[i]} == -- ]] || continue
      if declare -F _command_offset > /dev/null; then _command_offset $((i + 1)); fi
      return
    done
    case ${COMP_WORDS[1]}:$word in
      *:-*) choices=$("$1" "${COMP_WORDS[1]}" --help 2> /dev/null | grep -oE -- '--[a-z][a-z0-9-]+' | sort -u) ;;
      threads:* | top:* | doctor:*) choices=$(cd /proc && printf '%s\n' [0-9]*) ;;
      *) return ;; # file names
    esac
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _headroom headroom
