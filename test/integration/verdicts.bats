# The verdicts of `check` are held against what the real DTrace does in guests on 6.1 and on 6.12.
load setup

setup_file() {
	export GUEST=$BATS_FILE_TMPDIR/6.12
	local kernel example scripts=$WORLD/sid/tmp/verdicts
	rm -rf "$scripts"
	mkdir "$scripts"
	cp "$BATS_TEST_DIRNAME"/scripts/*.d "$scripts"
	for example in "$WORLD"/sid/usr/share/doc/dtrace/*/examples/{,*/}*.d{,.gz}; do
		[[ ! -e $example ]] || gzip -dcf "$example" >"$scripts/$(basename "${example%.gz}")"
	done
	for kernel in 6.1 6.12; do
		mkdir "$BATS_FILE_TMPDIR/$kernel"
		cp -r "$scripts" "$BATS_FILE_TMPDIR/$kernel/scripts"
		cp "$BATS_TEST_DIRNAME/guest-verdicts" "$BATS_FILE_TMPDIR/$kernel/script"
	done
	small_root "$GUEST/root" 6.1
	GUEST_KERNEL=6.1 in_guest "$BATS_FILE_TMPDIR/6.1"
	in_guest "$GUEST"
	touch "$GUEST/first"
}

@test "for DTrace's examples and for scripts of our own, check agrees with the guests, but for what it could not judge" {
	small_root "$WORLD/sid/tmp/verdicts/root" 6.1 6.12
	CAPTURED=1 in_sid env -u DTRACE_OPT_SYSLIBDIR DTRACE_CACHE_DIR=/tmp/verdicts/store sh -c 'cd /tmp/verdicts; ls ./*.d | xargs -P "$(nproc)" -I{} sh -c "dtrace-cache check --json --root root {} >{}.json; [ \$? != 2 ]"'
	for kernel in 6.1 6.12; do
		jq -r --arg release "$(release_of $kernel)" '.script as $script | .kernels[] | select(.release == $release) |
			"\($script) \(if .errors != [] then "error" elif .not_judged != [] then "open" else "ok" end)"' "$WORLD"/sid/tmp/verdicts/*.json | sort >ours
		awk '{ print $2, $1 }' "$BATS_FILE_TMPDIR/$kernel/verdicts" | sort | join ours - >both
		measured "$kernel, as ours/DTrace's: $(cut -d' ' -f2,3 both | tr ' ' / | sort | uniq -c | xargs)"
		equal "$(wc -l <both)" "$(count "$WORLD"/sid/tmp/verdicts/*.d)"
		equal "$(awk '$2 != "open" && $2 != $3' both)" ""
		(($(grep -c ' ok ok$' both) > 20 && $(grep -c ' error error$' both) > 4))
		# What one kernel lacks is found, and not just left open.
		equal "$(grep -E '^./(new|old)-.* open error$' both)" ""
	done
}

@test "in the guest, a script that names a module which is not loaded gets the size that pahole finds" {
	guest_part unloaded
	size=$(pahole -F btf --btf_base "$WORLD/capture/btf/vmlinux" -s "$GUEST/rds.ko" | awk '$1 == "rds_message" { print $2 }')
	contains "$output" "rds_message: ${size:?}"
	equal "${output##*$'\n'}" 0
}

@test "every action prints a module's types alike, whether that is loaded, comes, goes or is absent" {
	guest_part "module is loaded"
	loaded=$output
	contains "$loaded" "status 0"
	contains "$loaded" "(struct rds_info_counter) {"
	contains "$loaded" "name: Linux version "
	for state in "not loaded" "loaded meanwhile" "removed meanwhile"; do
		guest_part "module is $state"
		equal "$output" "$loaded"
	done
}

@test "print() calls a union a union" {
	guest_part unloaded
	contains "$output" "(union sigval) {"
}

@test "on 6.12, a script for vfs_mkdir fits in one line, and is warned about for 6.1" {
	guest_part check
	equal "$output" "$(release_of 6.12): fits
$(release_of 6.1): fits, with 1 warning
    warning: vfs_mkdir takes (struct user_namespace *, struct inode *, struct dentry *, umode_t), but (struct mnt_idmap *, struct inode *, struct dentry *, umode_t) on the running kernel"
}

@test "for the running kernel, a probe of any provider that DTrace lacks is an error" {
	guest_part running
	contains "$output" "error: the probe fbt::__schedule:entry matches nothing"
	contains "$output" "error: the probe syscall::opne:entry matches nothing"
	lacks "$output" syscall::read
}
