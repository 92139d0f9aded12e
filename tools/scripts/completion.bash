# shellcheck shell=bash
# Completion for dtrace-cache. The verbs and options come from its own help.

_dtrace_cache() {
	local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} words i

	COMPREPLY=()
	for ((i = 2; i < COMP_CWORD; i++)); do
		if [[ ${COMP_WORDS[1]} == exec && ${COMP_WORDS[i]} == -- ]]; then
			declare -F _command_offset >/dev/null && _command_offset $((i + 1))
			return
		fi
	done

	if ((COMP_CWORD == 1)); then
		words="--help --version $("$1" --help 2>/dev/null | sed -n 's/^  \([a-z]*\) .*/\1/p')"
	elif [[ $previous == --kind ]]; then
		words="type struct union enum typedef base function variable enumerator tracepoint"
	elif [[ $previous == --kernel || $previous == --baseline || (${COMP_WORDS[1]} == diff && $current != -* && $previous != --root && $COMP_CWORD -lt 4) ]]; then
		# compgen would expand what a file's name holds, so these do not pass through it.
		for i in /lib/modules/"$current"*/; do
			[[ -d $i ]] && i=${i%/} && COMPREPLY+=("$(printf %q "${i##*/}")")
		done
		return
	elif [[ $current == -* ]]; then
		words=$("$1" help "${COMP_WORDS[1]}" 2>/dev/null | sed -n 's/^  \(-.,\|   \) \(--[a-z-]*\).*/\2/p')
	elif [[ (${COMP_WORDS[1]} == type && $previous != -*) || $previous == --uses ]] && [[ $current =~ ^[[:alnum:]_]+$ ]]; then
		# The running kernel's names, without its modules, so that it is quick.
		mapfile -t COMPREPLY < <("$1" find --no-modules "$current*" 2>/dev/null | awk '$3 ~ /^[[:alnum:]_]+$/ && NF == 3 && !seen[$3]++ { print $3 }')
		return
	else
		return
	fi
	mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _dtrace_cache dtrace-cache
