# shellcheck shell=bash
# In the sid root or a guest: a /var/cache of its own, which can be frozen or given a bad block.
DISK=/tmp/sick-disk

# mount_disk MKFS [OPTIONS]
mount_disk() {
	rm -f $DISK
	truncate -s 320M $DISK
	"$1" -q $DISK >/dev/null
	mount -o "loop${2:+,$2}" $DISK /var/cache
}

# spoil FILE OFFSET: changes one bit under that file on btrfs, which then gives EIO for its block.
spoil() {
	dd if="$1" of=/tmp/block bs=4096 skip=$(($2 / 4096)) count=1 status=none
	umount /var/cache
	DISK=$DISK perl -e 'open BLOCK, "</tmp/block" and open DISK, "+<$ENV{DISK}" or die; read BLOCK, $block, 4096;
		$block =~ /[^\0]/ or die "the block is empty, and cannot be told from others";
		for ($at = 0; read DISK, $part, 1 << 20; $at += 1 << 20) {
			for ($i = -1; ($i = index $part, $block, $i + 1) >= 0;) { push @places, $at + $i }
		}
		@places or die "the block is not on the disk";
		seek DISK, $_, 0 and print DISK chr(ord($block) ^ 1) for @places'
	mount -o loop $DISK /var/cache
	! cat "$1" >/dev/null 2>&1
}

# while_frozen SECONDS COMMAND...: a command that sleeps past SIGKILL is let go by the thaw.
while_frozen() {
	local job waited=0
	fsfreeze -f /var/cache
	"${@:2}" &
	job=$!
	while kill -0 $job 2>/dev/null && ((waited++ < 10 * $1)); do
		sleep 0.1
	done
	! kill -0 $job 2>/dev/null || echo "it hangs"
	fsfreeze -u /var/cache
	wait $job
}
