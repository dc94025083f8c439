# shellcheck shell=bash
# Completes kgenc and kgen-run from their own --help and lists, so that it knows every option of the version in use.

# _kgenc_values PROGRAM OPTION PLACEHOLDER: the words that an option takes, if they are few.
_kgenc_values() {
    case $2 in
    -t | --target) [[ $3 != TARGET ]] || "$1" --list-targets ;;
    --isa) "$1" --list-isas && echo native ;;
    --strategy) echo model exhaustive random genetic ;;
    --probe) echo time energy temperature papi: ;;
    *) [[ $3 != *'|'* ]] || echo "${3//|/ }" ;;
    esac 2>/dev/null
}

_kgenc_files() {
    compopt -o filenames 2>/dev/null || :
    mapfile -t -O ${#COMPREPLY[@]} COMPREPLY < <(compgen -d -- "$2" || :; compgen -f -X "!$1" -- "$2")
}

_kgenc() {
    local program=${1/#\~/$HOME} word=$2 option=$3 command=() help placeholder
    # Bash splits --isa=avx2 into three words.
    [[ $option != = ]] || option=${COMP_WORDS[COMP_CWORD - 2]}
    [[ $program == *kgen-run || $COMP_CWORD == 1 || ${COMP_WORDS[1]} == *[-./]* ]] || command=("${COMP_WORDS[1]}")
    help=$("$program" "${command[@]}" --help 2>/dev/null)
    placeholder=$(awk -v option="$option" '/^ +-/ {
        sub(/^ +/, ""); sub(/  .*/, ""); long = $1 ~ /^--/ ? 1 : 2
        if ($1 == option "," || $long == option) print $(long + 1) }' <<<"$help")
    COMPREPLY=()
    if [[ $placeholder == DIR ]]; then
        _kgenc_files / "$word"
    elif [[ $placeholder == FILE* || $placeholder == OUT || $placeholder == PATH || $placeholder == *.json ]]; then
        _kgenc_files '*' "$word"
    elif [[ $placeholder ]]; then
        local earlier=${word%"${word##*,}"}
        mapfile -t COMPREPLY < <(compgen -P "$earlier" -W "$(_kgenc_values "$program" "$option" "$placeholder")" -- "${word##*,}")
    elif [[ $word == -* ]]; then
        mapfile -t COMPREPLY < <(compgen -W "$(sed -nE 's/^ +(-., )?(--[A-Za-z0-9-]+).*/\2/p' <<<"$help")" -- "$word")
    elif [[ $program == *kgen-run ]]; then
        [[ $COMP_CWORD != 1 ]] || mapfile -t COMPREPLY < <(compgen -W "list query" -- "$word")
        _kgenc_files '*.so' "$word"
    else
        [[ $COMP_CWORD != 1 ]] || mapfile -t COMPREPLY < <(compgen -W "$(sed -nE 's/^  ([a-z]+) .*/\1/p' <<<"$help")" -- "$word")
        _kgenc_files "$([[ ${command[0]-} == compare ]] && echo '*.json' || echo '*.kdl')" "$word"
    fi
}

complete -F _kgenc kgenc kgen-run
