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
		echo "127.0.0.1 $(uname -n)" >>/etc/hosts
		as_user="setpriv --reuid=65534 --regid=65534 --clear-groups"
		size() { "$@" 2>&1 | sed -n "s/.*mov  *%r[0-9], \([0-9]\)\1\1\1$/\1/p"; }
		by_sudo() {
			echo "sudo gives $(size $as_user sudo -n dtrace -xsyslibdir=/opt/dlib -Se -n "BEGIN { trace(sizeof(struct icmp6hdr) * 1111); }"), and" \
				"status says $($as_user sudo -n /usr/local/bin/dtrace-cache status --json | jq .sudo.covered)"
		}
		'"$1"
}

# The line that `enable` has printed to /run/advice goes into sudoers, which visudo then checks.
APPLY='grep "^    Defaults" /run/advice >>/etc/sudoers; visudo -cq'

@test "status agrees with what sudo starts, before and after the line that enable prints is applied" {
	for setting in 'Defaults secure_path = /sbin:/bin:/usr/sbin:/usr/bin' \
		'Defaults:nobody secure_path="/opt/my tools:/usr/sbin:/usr/local/sbin:/usr/bin"' \
		$'Defaults secure_path=/usr/local/sbin:/usr/sbin:/usr/bin\nDefaults:%nogroup secure_path=/usr/sbin:/usr/bin' \
		'Defaults:root secure_path=/usr/local/sbin:/usr/sbin:/usr/bin' \
		$'Defaults !secure_path\nDefaults>root secure_path=/usr/sbin:/sbin'; do
		run -0 without_dpkg 'find /etc/sudoers* -type f -exec cksum {} + >/run/before
			$as_user sudo -n /usr/local/bin/dtrace-cache enable >/run/advice
			find /etc/sudoers* -type f -exec cksum {} + | cmp - /run/before
			by_sudo; '"$APPLY"'; by_sudo
			dtrace-cache disable >/dev/null; by_sudo' "$setting"
		equal "${lines[0]}" "sudo gives 9, and status says false"
		equal "${lines[1]}" "sudo gives 8, and status says true"
		equal "${lines[2]}" "sudo gives 9, and status says false"
	done
}

@test "the line that enable prints for a user with a path of her own changes nobody else's" {
	run -0 without_dpkg '$as_user sudo -n /usr/local/bin/dtrace-cache enable >/run/advice; '"$APPLY"'
		$as_user sudo -n printenv PATH; sudo printenv PATH; cat /run/advice' \
		'Defaults secure_path=/usr/sbin:/usr/bin' 'Defaults:nobody secure_path=/opt/hers:/usr/sbin:/usr/bin'
	equal "${lines[0]}" /usr/local/sbin:/opt/hers:/usr/sbin:/usr/bin
	equal "${lines[1]}" /usr/sbin:/usr/bin
	contains "$output" "Any rule of sudoers that names /usr/sbin/dtrace must then name /usr/local/sbin/dtrace too"
}

@test "where no secure_path applies, status follows the user's own PATH, and enable prints no line" {
	for setting in 'Defaults exempt_group=nogroup' 'Defaults:nobody !secure_path'; do
		run -0 without_dpkg 'dtrace-cache enable >/dev/null; by_sudo
			PATH=/usr/sbin:/usr/bin; by_sudo
			$as_user sudo -n /usr/local/bin/dtrace-cache enable' "$setting"
		equal "${lines[0]}" "sudo gives 8, and status says true"
		equal "${lines[1]}" "sudo gives 9, and status says false"
		contains "$output" "first on your own PATH"
		lacks "$output" Defaults
	done
}

@test "the line that enable prints keeps the directories that sudo had" {
	run -0 without_dpkg 'dtrace-cache enable; dtrace-cache status || true' 'Defaults secure_path="/opt/my tools:/sbin:/bin"'
	contains "$output" '    Defaults secure_path="/usr/local/sbin:/opt/my tools:/sbin:/bin"'
	contains "$output" "by name: yes; by sudo: no;"
	contains "$output" "for root it starts /sbin/dtrace"
}

@test "where sudo already finds the launcher, enable says nothing of it" {
	run -0 without_dpkg 'dtrace-cache enable; by_sudo' 'Defaults secure_path=/usr/local/sbin:/usr/sbin:/usr/bin'
	lacks "$output" visudo
	equal "${lines[-1]}" "sudo gives 8, and status says true"
}

@test "enable says so if sudo does not answer, or if DTrace is out of reach" {
	run -0 without_dpkg 'setsid -w dtrace-cache enable' 'Defaults requiretty'
	contains "$output" "Whether 'sudo dtrace' is covered is unknown: sudo: sorry, you must have a tty"
	run -0 without_dpkg 'install -m 2755 -g 65534 /usr/sbin/dtrace /var/cache/; mount --bind /var/cache/dtrace /usr/sbin/dtrace
		DTRACE_CACHE_DIR=/run/store dtrace-cache enable'
	contains "$output" "The adapter cannot reach /usr/sbin/dtrace: it is set-user-ID or set-group-ID"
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
