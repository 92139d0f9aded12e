# The commands of the README and the guides, as they are typed there.
load layer

ADMINISTRATION=docs/administration.md
SCRIPTS=docs/scripts.md

setup_file() {
	small_root "$BATS_FILE_TMPDIR/kernel" 6.12
}

# A machine with 6.12 installed, where sudo finds our command, as it does a package's. The kernel that
# really runs may be too new for io.d, but the captured one that DTrace sees is not.
machine() {
	in_layer 'cp -r /mnt/kernel /root/; cp -r /mnt/kernel/boot /; cp -r /mnt/kernel/lib/modules /usr/lib/
		ln -s /usr/local/bin/dtrace-cache /usr/bin/; dtrace-cache enable >/dev/null'
}

# follow PAGE HEADING...: runs those sections in one shell.
follow() {
	local heading
	for heading in "${@:2}"; do
		typed "$1" "$heading"
	done >sections
	with_our_releases <sections >"$BATS_FILE_TMPDIR/commands"
	run -0 in_layer "cd ${FROM:-/root}; set -o pipefail; . /mnt/commands"
}

with_our_releases() {
	sed -E "s/6\.12\.[0-9]+\+deb13-amd64/$(release_of 6.12)/g; s/7\.2\.[0-9]+\+deb14-amd64/$(release_of sid)/g"
}

# shows PAGE HEADING: the output has each line that the section shows.
shows() {
	local line shown
	shown=$(typed "$1" "$2" text | with_our_releases | grep -vxF ...)
	while IFS= read -r line; do
		contains "$output" "$line"
	done <<<"$shown"
}

# The source as it was built for the sid root, with nothing installed. sudo keeps those flags.
from_source() {
	in_layer 'cd /opt/source; make -s uninstall; echo "Defaults env_keep += \"CFLAGS LD_PRELOAD\"" >/etc/sudoers.d/keep'
	FROM="/opt/source; export CFLAGS='-O2 -g1 -Werror' $QUICK_END"
}

@test "README: the demo times DTrace with nothing installed, and leaves nothing" {
	from_source
	follow README.md dtrace-cache
	contains "$output" "Building dtrace-cache"
	contains "$output" "to the compiled program"
	contains "$output" "does not use the cache"
	equal "$(in_layer 'ls -d /var/cache/dtrace /usr/local/bin/dtrace-cache /tmp/dtrace-cache.* 2>/dev/null || true')" ""
}

@test "README: installing, checking, turning off and uninstalling" {
	from_source
	follow README.md "Without a package"
	starts_on_the_cache
	in_layer 'ln -s /usr/local/bin/dtrace-cache /usr/bin/'
	follow README.md "Check that it works" "Turn it off"
	contains "$output" "next start: hit"
	contains "$output" "times as fast"
	contains "$(in_layer 'dtrace-cache status')" "it is disabled"
	in_layer 'dtrace-cache enable; rm /usr/bin/dtrace-cache'
	follow README.md "After make install"
	starts_alone
	equal "$(in_layer 'find /usr/local /etc /var/cache/dtrace -name "*dtrace-cache*" -o -name "*.v1.*"')" ""
}

@test "administrators: monitoring, freeing space, and turning it off and on" {
	machine
	starts_on_the_cache
	follow $ADMINISTRATION Monitor "Free space" "Turn it off"
	contains "$output" '"start": "on-cache"'
	contains "$output" "named types agree with the BTF"
	starts_alone
	follow $ADMINISTRATION "Turn it on again"
	contains "$(in_layer 'dtrace-cache status --strict')" "0 B of 200.0 MiB in /var/cache/dtrace"
	follow $ADMINISTRATION "When DTrace fails" "DTrace runs without the cache"
	contains "$output" "DTrace takes its kernel types from the cache"
}

@test "administrators: an entry for a read-only system or an image" {
	machine
	for heading in "Run on a read-only system" "Put it into a container image"; do
		follow $ADMINISTRATION "$heading"
		contains "$(in_layer "dtrace-cache path --kernel $(release_of 6.12)")" /usr/lib/dtrace-cache/
		in_layer 'rm /usr/lib/dtrace-cache/*'
	done
}

@test "enable and status warn of a read-only store only if no packaged entry serves" {
	read_only='mount -o bind,ro /var/cache /var/cache; unset HOME; dtrace-cache enable; dtrace-cache status --strict'
	run -1 in_layer "$read_only"
	contains "$output" "the running kernel's types are not stored"
	contains "$output" "every start must convert"
	run -0 in_layer "dtrace-cache build --no-modules --output /usr/lib/dtrace-cache/; $read_only"
	contains "$output" "The running kernel's types are ready"
	lacks "$output" "types are not stored"
	lacks "$output" "must convert"
}

@test "script authors: from the question to CI, which needs the workaround for io.d" {
	machine
	in_layer 'mkdir /root/packages; ln -s /kernels/{6.12,sid}/debs/*.deb /root/packages/'
	for heading in "Find the function" "Get its clauses"; do
		follow $SCRIPTS "$heading"
		shows $SCRIPTS "$heading"
	done
	in_layer "cd /root; $(typed $SCRIPTS "Write the script and run it" | grep -v ^sudo)"
	follow $SCRIPTS "Check it against other kernels"
	contains "$output" "$(release_of 6.12): fits"

	run -1 in_layer 'sudo dtrace-cache check --root /kernels/sid /root/mkdir.d'
	contains "$output" "b_end_io is not a member"
	follow $ADMINISTRATION "DTrace stops in io.d"
	follow $SCRIPTS "Check it in CI"
	shows $SCRIPTS "Check it in CI"
}

@test "each link of the manual leads to a page and a heading" {
	cd "$TOP"
	grep -oP '\]\(\K[^)]+' README.md docs/*.md test/README.md >"$BATS_TEST_TMPDIR/links"
	(($(wc -l <"$BATS_TEST_TMPDIR/links") > 30))
	while IFS=':#' read -r page file anchor; do
		[[ -z $file ]] || page=$(dirname "$page")/$file
		[ -f "$page" ]
		[[ -z $anchor ]] || contains "$(sed -n 's/^#\+ //p' "$page" | tr -d ".'" | tr 'A-Z ' a-z- | sed 's/.*/<&>/')" "<$anchor>"
	done <"$BATS_TEST_TMPDIR/links"
}
