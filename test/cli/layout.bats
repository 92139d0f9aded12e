# The folders of the source, as docs/architecture.md describes them.
load setup

# Prints each file, without its suffix, beside each one that it includes.
includes() {
	(cd "$TOP" && grep -rE '^#include "' cache libdtrace tools example) | sed -E 's/\.[ch]:#include "/ /; s/\.h".*//'
}

# stays_within FROM TO: the files that match one pattern include only those that match the other.
stays_within() {
	grep -E "^($1)" edges >from
	equal "$(grep -vE " ($2)" from)" ""
}

@test "no two files or folders depend on each other" {
	includes >edges
	(($(wc -l <edges) > 300))
	tsort edges >/dev/null
	sed -E 's,/[^/ ]+( |$),\1,g' edges | tsort >/dev/null
}

@test "dependencies point from tools to libdtrace to cache, and the small libraries take only the base" {
	includes >edges
	stays_within cache/ cache/
	stays_within cache/base/ cache/base/
	stays_within cache/store/ 'cache/(base|store)/'
	stays_within libdtrace/ 'cache/|libdtrace/'
	stays_within 'libdtrace/[^/]+ ' 'cache/|libdtrace/[^/]+$'
	stays_within libdtrace/hook/ 'cache/base/|libdtrace/hook/'
	stays_within libdtrace/unpack/ 'cache/base/|libdtrace/unpack/'
	stays_within libdtrace/front/ 'cache/base/|libdtrace/adapter/(exports|protocol)$'
	stays_within tools/kernel/tracefs/ 'cache/base/|tools/kernel/tracefs/'
	stays_within tools/check/examiner/ 'cache/base/|libdtrace/hook/|libdtrace/adapter/(exports|protocol)$|tools/(kernel/tracefs|check/examiner)/'
	stays_within example/ 'libdtrace/dtrace-cache$'
}

# From an archive the linker takes only the files that are called, and names them.
@test "cache/ holds no file that only the command needs" {
	mapfile -t cache < <(cd "$TOP" && printf '%s\n' cache/*/*.c | sed 's/c$/o/' | sort)
	mapfile -t sessions < <(cd "$TOP" && printf '%s\n' libdtrace/{,adapter/}*.c | sed 's/c$/o/')
	cd "$BUILD"
	ar qcsP "$OLDPWD/cache.a" "${cache[@]}"
	# shellcheck disable=SC2086 # a compiler and its flags
	run -0 $TEST_CC -r -nostdlib -Wl,-t,-t -o /dev/null "${sessions[@]}" "$OLDPWD/cache.a"
	[[ $output == *"cache.a)cache/"* ]] || skip "this linker does not name what it takes from an archive"
	equal "$(sed -n 's/.*cache\.a)//p' <<<"$output" | sort -u)" "$(printf '%s\n' "${cache[@]}")"
}

@test "the architecture names each folder" {
	cd "$TOP"
	for folder in $(find cache libdtrace tools -mindepth 1 -type d) example; do
		contains "$(cat docs/architecture.md)" "\`$folder/\`"
	done
}

@test "the command has few folders, and no two things in it share a name, but a verb with its folder" {
	cd "$TOP/tools"
	equal "$(find . -mindepth 2 -name '*.c' | cut -d/ -f2 | sort -u | xargs)" "check cli enable entries kernel query verbs"
	equal "$(find . -path ./verbs -prune -o \( -name '*.[ch]' -o -type d \) -print | sed 's/\.[ch]$//; t; s,$,/,' | sort -u | xargs -n1 basename | sort | uniq -d)" ""
}

@test "only the model opens a package, an ELF file or tracefs for a question or a verdict" {
	includes >edges
	equal "$(grep -E '^tools/(query/|check/|verbs/(type|find|diff|check) )' edges | grep -v ^tools/check/examiner/ | grep -E ' (tools/kernel/(package|tracefs|image/(inventory|module))|cache/(functions|source/(loader|object)))')" ""
}
