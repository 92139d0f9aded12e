# Wherever libdtrace is put after `enable`, a program gets the one that it would get without us.
load layer

# wanders_as_its_twin CONFIGURATION DIR...: the script CONFIGURATION sets the loader up.
wanders_as_its_twin() {
	local steps=${STEPS:-200} twin
	local wander="/opt/source/test/integration/wander ${WANDER_SEED:-1} $steps ${*:2}"
	for twin in with without; do
		mkdir $twin
		BATS_TEST_TMPDIR=$PWD/$twin in_layer "$1; ldconfig; [[ $twin == without ]] || dtrace-cache enable >/dev/null; $wander" >$twin.log
	done
	equal "$(wc -l <with.log)" "$steps"
	diff <(cut -d' ' -f1,2,5 with.log) <(cut -d' ' -f1,2,5 without.log)
	# Before ldconfig has run we may give a newer one, but never none where the twin has one.
	equal "$(paste -d' ' with.log without.log | awk '$3 == "none" && $9 != "none"')" ""
	measured "$(cut -d' ' -f6 with.log | sort | uniq -c | xargs); $(paste -d' ' with.log without.log | awk '$3 != $9' | wc -l) differ before ldconfig"
	for way in front direct none; do
		(($(grep -c " $way\$" with.log) * 50 >= steps))
	done
	run -1 grep front without.log
}

@test "so it does after each of STEPS random steps, on Debian with nested includes" {
	wanders_as_its_twin 'cd /etc; mkdir more.d; echo /opt/included >more.d/a.conf; echo /opt/late >ld.so.conf.d/zz.conf; echo /opt/last >>ld.so.conf
		sed -i "1a include ../more.d/*.conf" ld.so.conf.d/*-linux-gnu.conf' \
		/usr/local/lib /opt/included "/usr/local/lib/${SYSTEM##*/}" "$SYSTEM" /opt/late /opt/last /usr/lib
}

@test "and where, as on Enterprise Linux, no file names the system's directory" {
	wanders_as_its_twin 'cd /etc; rm ld.so.conf.d/*; echo /opt/early >ld.so.conf.d/vendor.conf
		printf "include ld.so.conf.d/*.conf\n/opt/second\n/opt/third/\n" >ld.so.conf' \
		/opt/early /opt/second /opt/third "$SYSTEM" /usr/lib
}

@test "one that is moved, copied or installed later takes the cache, with no renewal" {
	in_layer 'mkdir /tmp/away; mv $SYSTEM/libdtrace.so.2* /tmp/away'
	contains "$(in_layer 'dtrace-cache enable')" "not tried: no libdtrace is installed yet"
	in_layer 'mv /tmp/away/* /usr/lib/; ldconfig'
	starts_on_the_cache
	in_layer 'own=/usr/local/lib/${SYSTEM##*/}; mkdir $own; cp /usr/lib/libdtrace.so.2.0.0 $own/; ldconfig'
	starts_on_the_cache
	contains "$(in_layer 'dtrace-cache status --strict')" "front:      in place, before /usr/local/lib/${SYSTEM##*/}/libdtrace.so.2"
}

@test "one in a directory that is new to the loader is named by status, and enable gives it a link" {
	enable
	run -1 in_layer 'mkdir /opt/new; echo /opt/new >>/etc/ld.so.conf; mv $SYSTEM/libdtrace.so.2* /opt/new/; ldconfig; dtrace-cache status'
	contains "$output" "its links do not lead to /opt/new/libdtrace.so.2; run 'dtrace-cache enable'"
	in_layer 'dtrace-cache enable --renew'
	starts_on_the_cache
}

@test "status names a directory that the loader has lost, and a file that is no library" {
	own=/usr/local/lib/${SYSTEM##*/}
	in_layer "mkdir $own; cp \$SYSTEM/libdtrace.so.2.0.0 $own/"
	enable
	run in_layer "sed -i.old '/usr.local/d' /etc/ld.so.conf.d/*-linux-gnu.conf; ldconfig; dtrace-cache status"
	contains "$output" "does not fit: a link leads to $own/libdtrace.so.2"
	in_layer "sed -i '1a $own' /etc/ld.so.conf.d/*-linux-gnu.conf; rm $own/*; touch $own/libdtrace.so.2"
	for _ in "with the front" "after enable has taken it out"; do
		run in_layer 'DTRACE_OPT_BTFPATH=none dtrace-cache status'
		contains "$output" "does not fit: a link leads to $own/libdtrace.so.2"
		run -1 in_layer 'dtrace-cache enable'
		in_layer 'dtrace -V'
	done
}

@test "DTrace starts though a directory before its own gives an error, as on a broken disk" {
	enable
	for error in EIO ESTALE; do
		run -0 in_layer "strace -o /tmp/calls -P /usr/lib/dtrace-cache-front/1/libdtrace-real.so.2 -e inject=openat:error=$error dtrace -V; cat /tmp/calls"
		contains "$output" INJECTED
	done
	in_layer 'ln -s "${SYSTEM##*/}" /usr/local/lib/; ldconfig'
	starts_on_the_cache
}

@test "disable outlasts an ldconfig that has read the old configuration, and ends during its pause" {
	in_layer 'own=/usr/local/lib/${SYSTEM##*/}; mkdir $own; mv $SYSTEM/libdtrace.so.2* $own/'
	enable
	in_layer 'cp /etc/ld.so.cache /etc/stale
		echo "int rename(); unsigned sleep(unsigned seconds) { return seconds && !rename(\"/etc/stale\", \"/etc/ld.so.cache\"); }" |
			cc -std=gnu11 -shared -fPIC -x c -o /tmp/late.so -
		LD_PRELOAD=/tmp/late.so dtrace-cache disable; test ! -e /etc/stale; dtrace -V'
}

@test "enable and status say that one which the loader prefers is left out" {
	for dir in /usr/local/lib "$SYSTEM/glibc-hwcaps/x86-64-v2"; do
		[[ $dir != *x86-64* || $SYSTEM == *x86_64* ]] || continue
		run -1 in_layer "mkdir -p $dir; cp \$SYSTEM/libdtrace.so.2 $dir/; ldconfig; dtrace-cache enable; dtrace-cache status --strict"
		[[ ${lines[0]} == "The cache is bypassed: "*" $dir/libdtrace.so.2 "* ]]
		contains "$output" "front:      bypassed: "
		lacks "$output" "in place"
		in_layer "rm $dir/libdtrace.so.2"
	done
}

@test "a bundle that is made from the output of ldd runs where there is no libdtrace" {
	enable
	run -0 in_layer 'mkdir /tmp/bundle; ldd /usr/sbin/dtrace | awk "/=> \//{ print \$3 }" | xargs cp -t /tmp/bundle
		echo "int dtrace_errno(void *); int main(int n) { return n > 1 && dtrace_errno(0); }" |
			cc -x c -o /tmp/bundle/host - -ldtrace -Wl,--disable-new-dtags,-rpath,\$ORIGIN
		mkdir /tmp/jail; ldd /usr/sbin/dtrace | grep -o "/[^ ]*" | xargs cp --parents -t /tmp/jail /usr/sbin/dtrace
		LD_LIBRARY_PATH=/usr/lib/dtrace-cache-front chroot /tmp/jail /usr/sbin/dtrace -V
		dtrace-cache disable >/dev/null; rm $SYSTEM/libdtrace.so*; ldconfig
		/tmp/bundle/host; LD_LIBRARY_PATH=/tmp/bundle dtrace -V'
	[[ $output == "dtrace: "*"D 2."* ]]
}

@test "enable and disable succeed beside an ldconfig that runs again and again" {
	CAPTURED='' run -0 in_layer 'mv /usr/sbin/dtrace /tmp/
		while [[ ! -e /tmp/done ]]; do ldconfig 2>/dev/null || true; done &
		for _ in {1..12}; do
			dtrace-cache enable; dtrace-cache enable --renew; dtrace-cache enable; dtrace-cache disable --root /.
		done >/dev/null
		touch /tmp/done; wait; ldconfig -p | grep -c cache-front || true'
	equal "$output" 0
}
