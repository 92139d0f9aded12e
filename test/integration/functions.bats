# In guests, DTrace gets the kernel's own list of traceable functions, whatever has become of the
# modules and of the pieces. guest-functions brings the cases about.
load setup

setup_file() {
	export GUEST=$BATS_FILE_TMPDIR GUEST_SECONDS=2400 GUEST_CORES=2
	mke2fs -q -t ext4 "$GUEST/disk" 256M >/dev/null
	give_script "$GUEST" guest-functions FBT_PROBES LISTS_AMID_LOADS
	cp "$BATS_TEST_DIRNAME/guest-list.bash" "$GUEST/"
	cp "$WORLD"/kernels/6.12/boot/vmlinuz-* "$GUEST/vmlinuz"
	find "$WORLD/capture/btf" -type f ! -name vmlinux -printf '%f\n' | sort >"$GUEST/captured"
	in_guest "$GUEST"
	mv "$GUEST/log" "$GUEST/first"
	in_guest "$GUEST"
}

# is_the_kernels CASE DECISION
is_the_kernels() {
	guest_part "$1"
	contains "$output" "$2"
	[[ $output =~ "the same "[0-9]{5,}" "(probes|lines) ]]
	lacks "$output" differ
	lacks "$output" "cmp:"
}

# is_joined CASE DECISION: it is not the kernel's file that was passed on.
is_joined() {
	is_the_kernels "$@"
	lacks "$output" "reading the kernel's list"
	lacks "$output" "left to DTrace"
}

@test "each of a crowd on an empty store gets the right probes, and a later trace has a hit" {
	is_joined crowd "functions: published"
	equal "$(grep -c "the same" <<<"$output")" 3
	is_joined hit "functions: hit"
}

@test "a damaged or a foreign file of pieces is a miss" {
	is_joined damaged ".v1.functions: damaged"
	is_joined foreign "belongs to another user"
}

@test "a full disk costs only the pieces" {
	is_joined full "No space left on device"
}

@test "the kernel hook leaves no piece to be made" {
	is_joined hook "functions: hit"
}

@test "a module that is loaded gets its piece from its file, and one that is unloaded needs none" {
	is_joined loaded "made 1 of the"
	contains "$output" dummy_xmit
	is_joined unloaded "functions: hit"
}

@test "amid loads and unloads each list is one that the kernel has had, and the pieces stay right" {
	guest_part "amid loads"
	(($(grep -c "a list that the kernel has had" <<<"$output") >= 5))
	lacks "$output" differ
	lacks "$output" "cmp:"
	contains "$output" "ok; pieces compared"
}

@test "a module that was rebuilt under its name gets a piece of its own" {
	is_the_kernels rebuilt "gives no piece for the build of dummy"
	contains "$output" dummy_xmat
	contains "$output" "functions: hit"
	is_joined "rebuilt and installed" "functions: made"
}

@test "a file that was replaced after loading is not believed" {
	is_the_kernels "file replaced" "gives no piece for the build of dummy"
	contains "$output" dummy_xmit
}

@test "a module with the same build-id but other symbols is another build" {
	is_the_kernels renamed "gives no piece for the build of dummy"
	contains "$output" dummy_xmat
	is_the_kernels stripped "gives no piece for the build of dummy"
}

@test "with a module that has no build-id, DTrace gets the kernel's own list" {
	is_the_kernels "no build-id" "the module dummy has no build-id"
}

@test "the pieces outlast the boot, and serve another order of loading" {
	is_joined reboot "functions: hit"
	lacks "$output" miss
	equal "$(grep -c "the same" <<<"$output")" 2
}

@test "the pieces of 300 modules, all made from files, give the kernel's bytes on 6.12" {
	check_all_from_files "300 modules"
	((${output%% *} >= 300))
}

@test "modules that were loaded at once each have the kernel's lines, and DTrace makes the same probes" {
	is_joined "loaded at once" "functions: made"
	equal "$(grep -c "the same" <<<"$output")" 2
	measured "$(grep 'another order' <<<"$output" || echo 'the kernel has the modules in the same order')"
}
