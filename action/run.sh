#!/usr/bin/env bash
# Runs almanac with the words of ALMANAC_ARGS. Quotes and backslashes work as in a shell, but nothing is expanded or run.
set -euo pipefail
# shellcheck source=action/common.sh
source "$(dirname "$0")/common.sh"

space=$'^[ \t\r\n]+'
continued_line=$'^\\\\\n'
plain=$'^[^ \t\r\n\'"\\\\]+'
escaped='^\\(.)'
single_quoted="^'([^']*)'"
double_quoted='^"(([^"\\]|\\.)*)"'

# Adds to the word what stood between double quotes. There, a backslash escapes only a few characters.
add_double_quoted() {
  local text=$1
  while [[ -n $text ]]; do
    case ${text:0:2} in
      \\$'\n') text=${text:2} ;;
      \\[\"\\\$\`])
        word+=${text:1:1}
        text=${text:2}
        ;;
      *)
        word+=${text:0:1}
        text=${text:1}
        ;;
    esac
  done
}

# Ends the word, if one has begun. A word that has begun may be empty, as '' is.
end_word() {
  if [[ $in_word == true ]]; then
    words+=("$word")
  fi
  word=
  in_word=false
}

words=()
word=
in_word=false
rest=$ALMANAC_ARGS
while [[ -n $rest ]]; do
  if [[ $rest =~ $space ]]; then
    end_word
  elif [[ $rest =~ $continued_line ]]; then
    : # it joins two lines, and adds nothing
  elif [[ $rest =~ $plain ]]; then
    word+=${BASH_REMATCH[0]}
    in_word=true
  elif [[ $rest =~ $escaped || $rest =~ $single_quoted ]]; then
    word+=${BASH_REMATCH[1]}
    in_word=true
  elif [[ $rest =~ $double_quoted ]]; then
    add_double_quoted "${BASH_REMATCH[1]}"
    in_word=true
  elif [[ $rest == \\ ]]; then
    fail "The input args ends in a backslash. Nothing was run."
  else
    fail "The input args has a ${rest:0:1} that is never closed. Nothing was run."
  fi
  rest=${rest:${#BASH_REMATCH[0]}}
done
end_word

if [[ ${#words[@]} -gt 0 ]]; then
  exec almanac "${words[@]}"
fi
