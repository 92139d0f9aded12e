# A system without dpkg, where the launcher is only in /usr/local/sbin: the sid root with its real sudo.
load setup

export CAPTURED=1

# Runs a script with dpkg's database hidden, an /etc of its own, and these lines at the end of sudoers.
without_dpkg() {
	printf '%s\n' 'nobody ALL=(root) NOPASSWD: ALL' "${@:2}" >"$WORLD/sid/tmp/sudoers"
	in_sid sh -ec 'mount -t tmpfs none /var/lib/dpkg
		mount -t tmpfs -o mode=755 none /usr/local/sbin
		mount -t tmpfs -o mode=755 none /var/cache
		mount -t tmpfs -o mode=755 none /run
		cp -a /etc /run/ && mount --bind /run/etc /etc
		cat /tmp/sudoers >>/etc/sudoers
		as_user="setpriv --reuid=65534 --regid=65534 --clear-groups"
		size() { "$@" 2>&1 | sed -n "s/.*mov  *%r[0-9], \([0-9]\)\1\1\1$/\1/p"; }
		by_sudo() {
			echo "sudo gives $(size $as_user sudo -n dtrace -xsyslibdir=/opt/dlib -Se -n "BEGIN { trace(sizeof(struct icmp6hdr) * 1111); }"), and" \
				"status says $($as_user sudo -n /usr/local/bin/dtrace-cache status --json | jq .covered.by_sudo)"
		}
		'"$1"
}

# The line that `enable` has printed to /run/advice goes into sudoers, which visudo then checks.
APPLY='grep "^    Defaults" /run/advice >>/etc/sudoers; visudo -cq'

@test "status agrees with what sudo starts, before and after the line that enable prints is applied" {
	for setting in 'Defaults secure_path = /sbin:/bin:/usr/sbin:/usr/bin' \
		'Defaults:nobody secure_path="/opt/my tools:/usr/sbin:/usr/local/sbin:/usr/bin"'; do
		run -0 --separate-stderr without_dpkg 'find /etc/sudoers* -type f -exec cksum {} + >/run/before
			$as_user sudo -n /usr/local/bin/dtrace-cache enable >/run/advice
			find /etc/sudoers* -type f -exec cksum {} + | cmp - /run/before
			by_sudo; '"$APPLY"'; by_sudo
			dtrace-cache disable >/dev/null; by_sudo' "$setting"
		equal "${lines[0]}" "sudo gives 9, and status says false"
		equal "${lines[1]}" "sudo gives 8, and status says true"
		equal "${lines[2]}" "sudo gives 9, and status says false"
	done
}

@test "the line that enable prints keeps the directories that sudo had" {
	run -0 without_dpkg 'dtrace-cache enable; dtrace-cache status || true' 'Defaults secure_path="/opt/my tools:/sbin:/bin"'
	contains "$output" '    Defaults secure_path="/usr/local/sbin:/opt/my tools:/sbin:/bin"'
	contains "$output" "by name: yes; by sudo: no;"
}

@test "where sudo already finds the launcher, enable says nothing of it" {
	run -0 without_dpkg 'dtrace-cache enable; by_sudo' 'Defaults secure_path=/usr/local/sbin:/usr/sbin:/usr/bin'
	lacks "$output" visudo
	equal "${lines[-1]}" "sudo gives 8, and status says true"
}

@test "a user who is not root is told that sudo was not asked" {
	run -0 without_dpkg 'dtrace-cache enable; $as_user dtrace-cache status || true'
	contains "$output" "by sudo: unknown"
}

@test "a #! script is left out until it starts with the line that enable prints" {
	run -0 without_dpkg 'dtrace-cache enable >/run/advice
		for line in "#!/usr/sbin/dtrace -s" "$(grep -o "#!/.*" /run/advice)"; do
			printf "%s\n" "${line%-s}-Ses" "BEGIN { trace(sizeof(struct icmp6hdr) * 1111); }" >/tmp/by-line.d
			chmod 755 /tmp/by-line.d
			size /tmp/by-line.d
		done'
	equal "${lines[*]}" "9 8"
}
