# In a guest, `dtrace -l -P fbt` lists what it lists without us, whatever has become of the saved
# list of traceable functions. guest-functions brings the cases about.
load setup

setup_file() {
	export GUEST=$BATS_FILE_TMPDIR GUEST_SECONDS=2400
	mke2fs -q -t ext4 "$GUEST/disk" 256M >/dev/null
	cp "$BATS_TEST_DIRNAME/guest-functions" "$GUEST/script"
	in_guest "$GUEST"
	mv "$GUEST/log" "$GUEST/first"
	in_guest "$GUEST"
}

# has_the_same_probes CASE DECISION
has_the_same_probes() {
	guest_part "$1"
	contains "$output" "$2"
	[[ $output =~ "the same "[0-9]{5,}" probes" ]]
	lacks "$output" differ
}

@test "each of a crowd gets the right probes, and so does a later trace from the copy" {
	has_the_same_probes crowd "functions: saved"
	equal "$(grep -c "the same" <<<"$output")" 3
	has_the_same_probes hit "functions: hit"
}

@test "a damaged or a foreign copy is not served" {
	has_the_same_probes damaged "traceable-functions.v1: damaged"
	has_the_same_probes foreign "belongs to another user"
}

@test "a full disk costs only the copy" {
	has_the_same_probes full "No space left on device"
}

@test "a read that is killed or ends early saves nothing" {
	has_the_same_probes "cut short" "whole lines for"
	equal "$(grep -c "miss: no copy is saved" <<<"$output")" 3
}

@test "a module that is loaded or unloaded is seen" {
	has_the_same_probes loaded "with other modules"
	contains "$output" dummy_xmit
	has_the_same_probes unloaded "with other modules"
	lacks "$output" dummy_xmit
}

@test "so is another build with the same name and size" {
	has_the_same_probes replaced "with other modules"
	contains "$output" dummy_xmat
}

@test "if a module is loaded while the list is read, DTrace reads it again, and nothing is saved" {
	has_the_same_probes "loaded meanwhile" "the modules changed while it was read"
	equal "$(grep -c "miss: no copy is saved" <<<"$output")" 2
}

@test "the copy does not outlast the boot" {
	has_the_same_probes reboot "another boot"
}
