# SPDX-License-Identifier: GPL-2.0
# Completion for mrcctl. The words come from its own help, so the two cannot drift apart.

# _mrcctl_links [TYPE]
_mrcctl_links() {
	ip -brief link show ${1:+type "$1"} 2>/dev/null | sed 's/[@ ].*//'
}

# _mrcctl_keywords HELP: "KEYWORD VALUE" or an option on each line, from the usage and the lists.
_mrcctl_keywords() {
	local pair='[a-z][a-z0-9-]* ([A-Z]+(\|[a-z]+)?|[a-z]+\|[a-z]+)\b'
	grep -oE "(\[|^  )$pair|srv6 TEMPLATE|--[a-z-]+" <<<"${1%%Example:*}" | sed 's/^[[ ]*//'
}

# _mrcctl_arguments HELP WORD...: what may follow those words after the command.
_mrcctl_arguments() {
	local help=$1 synopsis keywords value places
	shift
	synopsis=$(sed -nE '1s/^Usage: mrcctl( [a-z]+)+ //p' <<<"$help")
	read -ra places <<<"${synopsis%% \[[^D]*}"
	keywords=$(_mrcctl_keywords "$help")
	if (($#)); then
		value=$(awk -v last="${!#}" '$1 == last { print $2; exit }' <<<"$keywords")
		[[ ! $value ]] || {
			grep -oE '[a-z]+' <<<"$value"
			return
		}
	fi
	case ${places[$#]:-} in
	DEV) _mrcctl_links mrc ;;
	PORT | PORT...) _mrcctl_links ;;
	FILE | FOLDER) compgen -f -- "$current" ;;
	*\|*) tr '|' '\n' <<<"${places[$#]}" ;;
	ID | PEER | PREFIX | ADDRESS) ;;
	*)
		[[ ${places[$#]:-} != '[DEV]' ]] || _mrcctl_links mrc
		cut -d ' ' -f 1 <<<"$keywords" | grep -vxFf <(printf '%s\n' "$@")
		;;
	esac
}

# _mrcctl_choices PROGRAM WORD...: the words before the cursor, without the options.
_mrcctl_choices() {
	local program=$1 commands verbs length=1 help
	shift
	commands=$("$program" help | sed -n '/^Commands:/,/^$/s/^  \(.\{15\}\).*/\1/p')
	if (($# == 0)); then
		awk '{ print $1 }' <<<"$commands"
		return
	fi
	verbs=$(awk -v object="$1" '$1 == object { print $2 }' <<<"$commands")
	[[ ! $verbs ]] || length=2
	if (($# < length)); then
		echo "$verbs"
	elif help=$("$program" "${@:1:length}" --help 2>/dev/null); then
		_mrcctl_arguments "$help" "${@:length+1}"
	fi
}

_mrcctl() {
	local current=$2 word words=() choices
	# Bash would split an IPv6 address at its colons, so the line is split anew.
	local line=${COMP_LINE:0:COMP_POINT} typed
	read -ra typed <<<"$line"
	[[ $line == *[[:space:]] ]] || unset 'typed[-1]'
	for word in "${typed[@]:1}"; do
		[[ $word == -?* ]] || words+=("$word")
	done
	choices=$(_mrcctl_choices "$1" "${words[@]}")
	[[ $current != -* ]] || choices+=$'\n--json\n--stats\n--help\n--version'
	mapfile -t COMPREPLY < <(sort -u <<<"$choices" | awk -v start="$current" \
		'$0 != "" && substr($0, 1, length(start)) == start')
}

complete -o filenames -F _mrcctl mrcctl
