# The types of modules that are installed but not loaded, for a mock of the running kernel.
load setup

installed_alpha() {
	needs_mounts
	needs_btf
	stand_in
	unset DTRACE_OPT_BTFPATH
	mkdir -p loaded module tree/kernel
	cp btf/vmlinux loaded/
	module_file btf/alpha alpha "${1:-$(uname -r)}" | xz >tree/kernel/alpha.ko.xz
	module_file btf/beta beta "$(uname -r)" >tree/kernel/beta.ko
	printf '%s\n' kernel/alpha.ko.xz: 'kernel/beta.ko: kernel/alpha.ko.xz' >tree/modules.dep
}

# size_in MODULE [PREFIX]: sets $output to what DTrace finds for struct MODULE_state, or -1.
size_in() {
	run -0 --separate-stderr with_mounts "mount --bind loaded /sys/kernel/btf; mount --bind module /sys/module
		DTRACE_CACHE_DEBUG=1 DTRACE_OPT_MODPATH=tree ${2:-} dtrace-cache exec real/dtrace -t $1 'struct $1_state'"
}

@test "a module that is named gets the types of its file, which is unpacked once" {
	installed_alpha
	size_in alpha
	equal "$output" 16
	equal "$(grep -c "module alpha is not loaded" <<<"${stderr:?}")" 1
	size_in beta
	equal "$output" 24
}

@test "a loaded module wins over its file, even if it has no BTF" {
	installed_alpha
	mkdir module/alpha
	echo live >module/alpha/initstate
	size_in alpha
	equal "$output" -1
	make_btf module loaded alpha 40
	size_in alpha
	equal "$output" 48
}

@test "a file that was built for another release, or against another vmlinux, is refused" {
	installed_alpha 1.0-other
	size_in alpha
	equal "$output" -1
	contains "$stderr" "was built for 1.0-other"
	make_btf bulk other 5 1
	cp other/vmlinux loaded/
	size_in beta
	equal "$output" -1
	contains "$stderr" "module beta gets no types from tree/kernel/beta.ko"
}

@test "a damaged file gives no types, and neither does any file to a handle with a btfpath" {
	installed_alpha
	truncate -s 100 tree/kernel/alpha.ko.xz
	size_in alpha
	equal "$output" -1
	contains "$stderr" "alpha.ko.xz"
	size_in beta DTRACE_OPT_BTFPATH=loaded
	equal "$output" -1
}

@test "only a start that names a compressed module loads the unpacker" {
	installed_alpha
	for module in vmlinux beta alpha; do
		size_in $module "ASAN_OPTIONS=detect_leaks=0 strace -f -o $module.trace"
	done
	equal "$(grep -l dtrace-cache-unpack.so ./*.trace)" ./alpha.trace
	run -1 grep -F modules.dep vmlinux.trace
}
