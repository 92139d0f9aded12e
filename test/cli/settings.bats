# The configuration file, the environment, and the kernel hooks that heed them.
load setup

configure() {
	export DTRACE_CACHE_CONFIG=$PWD/conf
	printf '%b' "$1" >conf
}

@test "each usual word for off turns the cache off, and the environment wins over the file" {
	for word in off no 0 false OFF " No "; do
		DTRACE_CACHE=$word run -1 dtrace-cache build --btf btf
		contains "$output" "DTRACE_CACHE turns the cache off"
	done
	configure 'cache = off\n'
	run -1 dtrace-cache build --btf btf
	contains "$output" "$PWD/conf turns the cache off"
	stand_in
	LD_PRELOAD=dtrace-cache-adapter.so LD_LIBRARY_PATH=$BUILD run -0 real/dtrace
	equal "${lines[0]}" "no archive"
	DTRACE_CACHE=on dtrace-cache build --btf btf
}

@test "letter case, spaces, line endings, quotes and a byte-order mark make no difference" {
	for text in 'max_size=1' '\xef\xbb\xbfMax_Size = 1\r\n' '# a cap\r\n\r\n\t MAX-SIZE :  "1"  # tiny\r\n' '[cache]\nDTRACE_CACHE_MAX_SIZE=1' '# a cap\rcache = on\rmax_size = 1\r'; do
		configure "$text"
		dtrace-cache build --btf btf --build-id 01
		run -0 dtrace-cache build --btf btf --build-id 02
		equal "${#lines[@]} $(count store/*.ctfa)" "1 1"
	done
}

@test "a bad setting is named, by file and line or by variable, and stops nothing" {
	configure 'max_size = 1\n\ncache = maybe\nnonsense\ncolour = blue\n'
	stand_in
	DTRACE_CACHE_MAX_SIZE=banana run -0 --separate-stderr dtrace-cache exec real/dtrace
	equal "${lines[0]}" 32
	for message in "conf:3: 'maybe' is not on or off" "conf:4: not of the form" "conf:5: 'colour' is none" "DTRACE_CACHE_MAX_SIZE: 'banana' is not a size"; do
		contains "${stderr:?}" "$message"
	done
	printf 'c\0a\0' >conf
	contains "$(dtrace-cache list 2>&1)" "save it as UTF-8"
}

@test "status gives each setting with its origin, whatever ends the file's lines" {
	for end in '\n' '\r\n' '\r'; do
		configure "# off for now$end${end}cache = off${end}max_size = 1G${end}hook_modules = maybe$end"
		DTRACE_CACHE_MAX_SIZE=2M run -1 dtrace-cache status --btf btf
		equal "$(grep ^setting: <<<"$output" | cut -c13-)" "cache = off, from $PWD/conf:3
max_size = 2.0 MiB, from DTRACE_CACHE_MAX_SIZE
hook_modules = no, by default
store = $PWD/store, from DTRACE_CACHE_DIR"
	done
	run -1 --separate-stderr dtrace-cache status --btf btf --cache-dir other --json
	json '[.settings[] | .value, .from, .line] | @csv' \
		"false,\"$PWD/conf\",3,1073741824,\"$PWD/conf\",4,false,\"default\",,\"$PWD/other\",\"--cache-dir\","
}

@test "a file that others can write is not trusted" {
	configure 'cache = off\n'
	chmod 666 conf
	run -0 dtrace-cache build --btf btf
	contains "$output" "conf: not trusted"
}

# hook NAME ARG...: with "lib" in place of /lib/modules.
hook() {
	sed "s|@BINDIR@|$BUILD|; s|/lib/modules|$PWD/lib|g" "$TOP/tools/hooks/$1" >hook
	run -0 sh hook "${@:2}"
	equal "$output" ""
	run -0 dtrace-cache list --json
}

@test "a hook converts vmlinux alone, unless the file asks for modules or the kernel has its own archive" {
	install_kernel ./vmlinuz lib/1.0 1.0 01
	for call in "postinst 1.0 vmlinuz" "kernel-install add 1.0 entry vmlinuz"; do
		read -ra call <<<"$call"
		for pair in ":0" "hook_modules = yes:2" "cache = off:null"; do
			rm -rf store
			configure "${pair%:*}"
			hook "${call[@]}"
			json '.entries[0].modules' "${pair#*:}"
		done
		configure ""
		touch lib/1.0/kernel/vmlinux.ctfa
		hook "${call[@]}"
		json '.entries | length' 0
		rm lib/1.0/kernel/vmlinux.ctfa
	done
}

@test "Debian's postrm keeps the entry on an upgrade" {
	install_kernel ./vmlinuz lib/1.0 1.0 01
	for pair in "upgrade 1.0-2:1" "'upgrade' '1.0-2':1" "abort-upgrade:1" "remove:0" "'purge':0"; do
		dtrace-cache build --image vmlinuz
		DEB_MAINT_PARAMS=${pair%:*} hook postrm 1.0 vmlinuz
		json '.entries | length' "${pair#*:}"
	done
}
