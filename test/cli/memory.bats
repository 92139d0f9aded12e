# The command, when its allocations fail. ALLOCATION_STEP=1 tries every one.
load setup

@test "a question ends with a message that says so, and with the status for trouble" {
	sweep_memory 1 "${ALLOCATION_STEP:-7}" type --btf btf task beta_state.owner
	equal "$status: $output" "0: $(dtrace-cache type --btf btf task beta_state.owner)"
	sweep_memory 2 "${ALLOCATION_STEP:-11}" diff btf btf --json
	equal "$status" 0
}

@test "a build leaves no lock and no temporary file" {
	install_kernel root/boot/vmlinuz-1.0 root/lib/modules/1.0 1.0 c0ffee
	sweep_memory 1 "${ALLOCATION_STEP:-11}" rebuild --root root --kernel 1.0 --compress
	sweep_memory 1 "${ALLOCATION_STEP:-11}" verify --root root --kernel 1.0
	equal "$status" 0
}
