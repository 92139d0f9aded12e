# shellcheck shell=bash
# Assertions for bats. They look at what `run` left.
# shellcheck disable=SC2154

contains() {
	[[ $1 == *"$2"* ]] || { printf 'expected: %s\n      in: %s\n' "$2" "$1" >&2 && false; }
}

lacks() {
	[[ $1 != *"$2"* ]] || { printf 'not expected: %s\n          in: %s\n' "$2" "$1" >&2 && false; }
}

equal() {
	[[ $1 == "$2" ]] || { printf 'expected: %s\n     got: %s\n' "$2" "$1" >&2 && false; }
}

# json FILTER EXPECTED
json() {
	equal "$(jq -r "$1" <<<"$output")" "$2"
}

# Prints how many of the files exist, for use with a pattern.
count() {
	local file n=0
	for file; do
		[[ -e $file || -L $file ]] && n=$((n + 1))
	done
	echo "$n"
}

# typed PAGE HEADING [KIND]: the blocks of commands, or of that kind, under a heading of the manual. In
# what it prints, a command that is marked "# exits 1" succeeds only with that status.
typed() {
	awk -v heading="$2" -v kind="${3:-sh}" '
		/^```/ { inside = !inside; is_wanted = inside && is_here && $0 == "```" kind; next }
		!inside && sub(/^#+ /, "") { is_here = $0 == heading }
		is_wanted { print; found = 1 }
		END { exit !found }' "$TOP/$1" | sed -E 's/^(.*[^ ]) +# exits 1$/if \1; then false; else [ $? = 1 ]; fi/' | grep .
}
