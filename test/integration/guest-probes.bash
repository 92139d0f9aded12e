# shellcheck shell=bash
# In a guest: leaves in /mnt what its kernel and the real DTrace show of its probes.
save_probes() {
	local file
	LD_PRELOAD=/usr/local/bin/dtrace-quick-end.so dtrace -l >/tmp/probes
	cat /proc/kallsyms >/tmp/kallsyms
	grep -r --include=format field: /sys/kernel/tracing/events >/tmp/fields
	for file in probes kallsyms fields; do
		cp "/tmp/$file" /mnt/
	done
}
