# What `check` shows DTrace, and its verdicts, are held against the real DTrace in guests.
# Each kernel gets another of every SUITE_STEP scripts of DTrace's test suite, and of every
# EXAMPLE_STEP of its examples.
load setup

# They name modules that no guest has loaded by itself.
NAMING=(suite-demo-fbt-ssd.d suite-unittest-scalars-tst.misc.d suite-unittest-types-err.unloaded_var.d)

# copy_every STEP FIRST DIR FILE...
copy_every() {
	printf '%s\n' "${@:4}" | awk -v step="$1" -v first="$2" '(NR + first) % step == 0' | xargs cp -t "$3"
}

setup_file() {
	export GUEST=$BATS_FILE_TMPDIR/6.12
	local kernel dir turn=0 all=$BATS_FILE_TMPDIR/all
	mkdir -p "$all/naming"
	"$BATS_TEST_DIRNAME/gather-scripts" "$all" "$WORLD/sid"
	(cd "$all" && mv "${NAMING[@]}" naming/)
	small_root "$GUEST/root" 6.1
	for kernel in 6.1 6.12 sid; do
		dir=$BATS_FILE_TMPDIR/$kernel
		mkdir -p "$dir/scripts"
		cp -r "$all/naming" "$BATS_TEST_DIRNAME"/scripts/*.d "$dir/scripts/"
		copy_every "${EXAMPLE_STEP:-1}" $turn "$dir/scripts" "$all"/example-*
		copy_every "${SUITE_STEP:-10}" $((turn++)) "$dir/scripts" "$all"/suite-*
		tar -cf "$dir/scripts.tar" -C "$dir" scripts
		cp "$BATS_TEST_DIRNAME"/guest-{list,probes}.bash "$dir/"
		cp "$BATS_TEST_DIRNAME/guest-verdicts" "$dir/script"
		touch "$dir/first"
	done
	in_guests 6.1 6.12 sid
}

# check_verdicts KERNEL VERDICT SCRIPT...: those scripts compile, but get that verdict for the arguments
# that they read: "changed" since 6.12, or "open".
check_verdicts() {
	local dir=$BATS_FILE_TMPDIR/$1 library=(env -u DTRACE_OPT_SYSLIBDIR)
	[[ $1 != sid ]] || library=()
	check_as_in "$dir" "${library[@]}" sh -c 'dtrace-cache check --json --root "$0" ./*.d naming/*.d; [ $? = 1 ]' "/kernels/$1" >json
	jq -r '.scripts[] | "\(.script) \(.kernels[0] | if any(.errors[]; .kind != "arguments") then "error"
		elif .errors != [] then "changed" elif .fits then "ok" else "open" end)"' json | sort >ours
	awk '{ print $2, $1 }' "$dir/verdicts" | sort | join ours - >both
	measured "$1, as ours/DTrace's: $(cut -d' ' -f2,3 both | tr ' ' / | sort | uniq -c | xargs)"
	equal "$(wc -l <both)" "$(count "$dir"/scripts/{,naming/}*.d)"
	printf "./%s.d $2 ok\n" "${@:3}" >exempt
	equal "$(awk '$2 != $3' both | grep -vxFf exempt)" ""
	(($(grep -c ' ok ok$' both) > $(wc -l <both) / 2 && $(grep -c ' error error$' both) > $(wc -l <both) / 6))
	measured "$1: dtrace -e itself has compiled $(wc -l <"$dir/commands") of them"
	(($(wc -l <"$dir/commands") >= $(wc -l <both) / 30 && $(wc -l <both) > 60))
	equal "$(grep -vxFf <(cut -d' ' -f1,2 "$dir/verdicts") "$dir/commands")" ""
}

# These read arg0 and arg1 of all functions, some of which have no prototype in the BTF.
STRESS=(suite-stress-fbtprovider-tst.basic suite-stress-fbtsafety-tst.{basename,cleanpath,dirname,index,strchr,strjoin,strstr,strtok})

@test "DTrace lists the same probes for the staged 6.1 as in its guest" {
	check_staged_probes 6.1 "$BATS_FILE_TMPDIR/6.1"
}

@test "DTrace lists the same probes for the staged 6.12 as in its guest" {
	check_staged_probes 6.12 "$BATS_FILE_TMPDIR/6.12"
}

@test "DTrace lists the same probes for sid's staged kernel as in its guest" {
	check_staged_probes sid "$BATS_FILE_TMPDIR/sid"
}

@test "pieces from files give the kernel's list of traceable functions on 6.1 and on sid's kernel" {
	GUEST=$BATS_FILE_TMPDIR/6.1 check_all_from_files
	GUEST=$BATS_FILE_TMPDIR/sid check_all_from_files
}

@test "on 6.1 each verdict is that of DTrace in the guest" {
	check_verdicts 6.1 changed mkdir "${STRESS[@]}"
}

@test "on 6.12 each verdict is that of DTrace in the guest" {
	check_verdicts 6.12 open "${STRESS[@]}"
}

@test "on sid's kernel each verdict is that of DTrace in the guest" {
	check_verdicts sid changed "${STRESS[@]}"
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

@test "on 6.12, a script for vfs_mkdir fits in one line, and does not fit 6.1" {
	guest_part check
	equal "$output" "$(release_of 6.12): fits
$(release_of 6.1): does not fit
    error: arg0 of vfs_mkdir is 'struct user_namespace *mnt_userns', but 'struct mnt_idmap *idmap' on $(release_of 6.12)"
}

@test "for the running kernel, a probe of any provider that DTrace lacks is an error" {
	guest_part running
	contains "$output" "the probe fbt::__schedule:entry matches nothing"
	contains "$output" "error: the probe syscall::opne:entry matches nothing"
	lacks "$output" syscall::read
}

@test "there too, a module that the script names is taken as loaded" {
	guest_part "running, and a module"
	equal "$output" "$(release_of 6.12): fits"
}

@test "the running baseline's fields come from tracefs, also for an event that shares its class" {
	guest_part "fields from tracefs"
	equal "$output" "$(release_of 6.1): does not fit
    error: arg3 of sdt:::kfree_skb is 'enum skb_drop_reason reason', but 'unsigned short protocol' on $(release_of 6.12)"
}
