# The real DTrace starts although the store's disk is frozen or has a bad block. guest.bats traces so.
load layer

# It compiles only with our types, those of a module among them.
PROGRAM='struct check { char a[sizeof(struct icmp6hdr) == 8 && sizeof(struct xfs`xfs_dinode) == 176]; }; BEGIN {}'

# on_disk SCRIPT
on_disk() {
	in_layer ". /opt/source/test/integration/sick-disk.bash; program='$PROGRAM'
		start() { DTRACE_CACHE_DEBUG=1 dtrace-cache exec dtrace -e -n \"\$program\" 2>&1; }
		$1"
}

@test "on a frozen file system a hit ends, and so does a start that would store something" {
	for mkfs in mkfs.ext4 mkfs.btrfs; do
		run -0 on_disk "mount_disk $mkfs"'; dtrace-cache build >/dev/null
			while_frozen 30 start | grep -e session: -e hangs -e "not stored"
			dtrace-cache prune --all >/dev/null; dtrace-cache build --no-modules >/dev/null
			while_frozen 30 start | grep -e hangs -e "not stored"
			touch -d @1 /var/cache/dtrace/.usage/*; while_frozen 30 dtrace-cache prune --keep 9 | grep hangs || true
			dtrace-cache prune --all >/dev/null
			touch -a -d "1 hour" /var/cache/dtrace/.freeze-test
			while_frozen 30 start | grep -e hangs -e ": not stored" -e "^dtrace:"
			while_frozen 30 dtrace-cache status | grep -e hangs -e "writes to"
			start | grep -c published'
		equal "${lines[0]}" "dtrace-cache: session: mapped: a store has a trusted entry for this kernel"
		for line in "${lines[@]:1:3}"; do
			contains "$line" "/var/cache/dtrace: its file system is frozen"
		done
		equal "${lines[*]:4}" 1
	done
}

@test "the renewal after an upgrade gives an older store what a start needs to spare it" {
	run -0 on_disk 'mount_disk mkfs.ext4; dtrace-cache enable >/dev/null; dtrace-cache build --no-modules >/dev/null
		rm -r /var/cache/dtrace/.{usage,freeze-test}; dtrace-cache enable --renew
		ls /var/cache/dtrace/.usage | wc -l; while_frozen 30 start | grep -e hangs -e "not stored"'
	equal "${lines[0]}" 1
	contains "${lines[1]}" frozen
}

@test "a store whose access times stand still is not taken for frozen" {
	for still in 'mount -o remount,noatime /var/cache' 'chattr -R +A /var/cache/dtrace'; do
		run -0 on_disk "mount_disk mkfs.ext4; dtrace-cache build --no-modules; $still; sleep 0.1; start"
		contains "$output" published
	done
}

# heals SETUP FILE OFFSET: each verb names the spoilt file, a start works, and the store is then whole.
heals() {
	run -0 on_disk "mount_disk mkfs.btrfs; { $1; } >/dev/null; file=\$(echo /var/cache/dtrace/$2); spoil \$file $3"'
		for verb in status list verify "prune --dry-run"; do
			dtrace-cache $verb 2>&1 | grep -F $file | grep -qE "cannot read: Input/output error|^unreadable|cannot be read" || echo "$verb is silent"
		done
		start | grep -c published
		cat /var/cache/dtrace/* >/dev/null
		start | grep -c "converted" || true'
	equal "$output" $'1\n0'
}

# These print where the dictionary of xfs lies in $file, and where the type ids do.
TYPE_IDS='$((0x$(objdump -h $file | sed -n "/type_ids/s/.* \(\w*\)  2.*/\1/p") + 8192))'
XFS='$(grep -aob xfs_dinode $file | tail -1 | cut -d: -f1)'

@test "an entry with a bad block in any of its parts is named, is a miss, and is replaced" {
	for offset in 0 1000000 "$XFS" "$TYPE_IDS"; do
		heals "dtrace-cache build" '*.ctfa' "$offset"
	done
}

@test "so is an add-on" {
	for offset in 0 "$XFS"; do
		heals "dtrace-cache build --no-modules; start" '*+*.ctfa' "$offset"
	done
}

@test "the same holds on a kernel that lacks MADV_POPULATE_READ" {
	run -0 on_disk 'mount_disk mkfs.btrfs; spoil $(dtrace-cache build) 1000000
		for _ in 1 2; do
			DTRACE_CACHE_DEBUG=1 strace -f -o /dev/null -e inject=madvise:error=EINVAL dtrace-cache exec dtrace -e -n "$program" 2>&1 | grep session:
		done'
	contains "${lines[0]}" "session: converted"
	contains "${lines[0]}" "cannot read: Input/output error"
	contains "${lines[1]}" "session: mapped"
}

@test "DTrace starts without a library of ours that has a bad block" {
	run -0 on_disk 'mount_disk mkfs.btrfs; dtrace-cache enable >/dev/null; adapter=$(echo /usr/local/libexec/dtrace-cache/*adapter.so)
		cp $adapter /var/cache/copy; spoil /var/cache/copy 60000; mount --bind /var/cache/copy $adapter
		DTRACE_CACHE_DEBUG=1 dtrace-client open'
	contains "$output" "adapter.so: cannot read: Input/output error"
}
