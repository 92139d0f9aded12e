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
