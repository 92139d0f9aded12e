# The front after `make install` and `enable`, with the real loader and the real DTrace.
load layer

@test "without dpkg, enable covers every way to start, and disable leaves the loader as it was" {
	in_layer 'rm -r /usr/bin/dpkg* /var/lib/dpkg /etc/dpkg'
	before=$(in_layer 'ldconfig; ldconfig -p; ls -a /etc/ld.so.conf.d; cksum /usr/sbin/dtrace $SYSTEM/libdtrace.so.2')
	starts_alone
	run -0 in_layer 'dtrace-cache enable'
	equal "${lines[0]}" "/usr/sbin/dtrace now takes the cache."
	all_ways_take_the_cache
	run -0 in_layer 'dtrace-cache status --strict --json'
	json '[.covered[], .dtrace.takes_cache, .front.state] | @csv' 'true,true,true,true,"in-place"'
	in_layer 'dtrace-cache disable'
	equal "$(in_layer 'ldconfig -p; ls -a /etc/ld.so.conf.d; cksum /usr/sbin/dtrace $SYSTEM/libdtrace.so.2')" "$before"
	run -1 in_layer 'dtrace-cache status --strict --json'
	json '.covered | any' false
}

@test "exec, check, a host with ASan, a plug-in and linking through another library work on top of it" {
	enable
	run -0 in_layer 'export DTRACE_CACHE_DEBUG=1; dtrace-cache exec --cache-dir /tmp/named -- dtrace -e -n BEGIN; ls /tmp/named
		ASAN_OPTIONS=detect_leaks=0 dtrace-client-asan compile
		dtrace-cache exec dtrace-dlopen BEGIN
		cc -o /tmp/indirect /usr/local/bin/dtrace-plug-in.so; /tmp/indirect compile
		echo "BEGIN { trace(curthread->pid); }" >/tmp/s.d; DTRACE_CACHE_DEBUG= dtrace-cache check --kernel running /tmp/s.d'
	equal "$(grep -c "takes its kernel types from the cache" <<<"$output")" 4
	contains "$output" .ctfa
	contains "$output" ": fits"
}

@test "DTrace starts in silence without any one of our files, or of the libraries that only they need" {
	enable
	needed=$(in_layer 'libraries() { ldd "$@" | grep -o "/[^ :]* " | sort -u; }
		comm -23 <(libraries /usr/local/libexec/dtrace-cache/*{adapter,unpack}.so) <(libraries /usr/sbin/dtrace) | xargs realpath')
	contains "$needed" libbpf
	contains "$needed" libdtrace-cache.so.1
	run -0 in_layer "export DTRACE_OPT_BTFPATH=none
		for file in $(xargs <<<"$needed") /usr/local/libexec/dtrace-cache/* /usr/lib/dtrace-cache-front{/*/*,/*,} /etc/ld.so.conf.d/*dtrace-cache.conf /usr/local/bin/dtrace-cache; do
			mv \$file /tmp/gone
			dtrace-client open && dtrace -V >/dev/null || echo \$file
			mv /tmp/gone \$file
		done 2>&1"
	equal "$output" ""
	for damage in 'truncate -s 6000 $file' 'truncate -s 6000 $file; truncate -r /tmp/whole $file'; do
		for file in /usr/local/lib/libdtrace-cache.so.1 /usr/local/libexec/dtrace-cache/dtrace-cache-adapter.so; do
			in_layer "file=$file; cp $file /tmp/whole; $damage"
			starts_alone
			run -1 in_layer 'dtrace-cache enable'
			contains "$output" "it is cut short: install dtrace-cache again"
			in_layer "cp /tmp/whole $file"
		done
	done
}

@test "DTrace starts in silence during ROUNDS rounds of enable and disable" {
	rounds=${ROUNDS:-100}
	# There the loader finds it only through its cache, or through our links.
	in_layer 'own=/usr/local/lib/${SYSTEM##*/}; mkdir $own; mv $SYSTEM/libdtrace.so.2* $own/; ldconfig'
	CAPTURED='' run -0 in_layer "rounds=$rounds"'; export DTRACE_OPT_SYSLIBDIR=/opt/dlib
		while [[ ! -e /tmp/done ]]; do
			for _ in {1..50}; do dtrace -V >/dev/null 2>>/tmp/said && echo >>/tmp/starts || echo "status $?" >>/tmp/said; done
			dtrace-client open 2>>/tmp/said || echo "status $?" >>/tmp/said
		done &
		for _ in $(seq $rounds); do dtrace-cache enable | head -1; dtrace-cache disable; done | sort | uniq -c >/tmp/rounds
		touch /tmp/done; wait; wc -l </tmp/starts; cat /tmp/rounds /tmp/said'
	measured "${lines[0]} starts"
	((lines[0] > 10 * rounds))
	equal "$(xargs -d '\n' <<<"${output#*$'\n'}" | tr -s ' ')" " $rounds /usr/sbin/dtrace now takes the cache. $rounds The cache is disabled, and DTrace is as it was."
}

@test "a libdtrace with a likely new symbol version starts though nothing has renewed the front" {
	enable
	in_layer 'give_version 2.0 $SYSTEM/libdtrace.so.2.0.0 /usr/sbin/dtrace; readelf -V /usr/sbin/dtrace | grep -q LIBDTRACE_2.0'
	starts_alone
	run -0 in_layer 'DTRACE_CACHE_DEBUG=1 dtrace-dlopen BEGIN'
	contains "$output" "has another version of a function"
}

@test "with any other version, or a damaged front, status names the front, and renewing starts DTrace again" {
	for harm in 'truncate -s 3000 /usr/lib/dtrace-cache-front/libdtrace.so.2' 'give_version 7.7 $SYSTEM/libdtrace.so.2.0.0 /usr/sbin/dtrace'; do
		enable
		run -1 in_layer "$harm; dtrace-cache status"
		contains "${lines[0]}" "next start: fails"
		contains "$output" "dtrace-cache-front does not fit"
		in_layer 'dtrace-cache enable --renew; dtrace -V'
	done
	starts_alone
}

@test "dlmopen and a second dlopen work as they do alone, and a package that uses libdtrace can be built" {
	enable
	run -0 in_layer 'cd /tmp; cat >host.c <<-EOT
		#include <dlfcn.h>
		int main(void) {
			void *own = dlmopen(LM_ID_NEWLM, "libdtrace.so.2", RTLD_NOW);
			int error;

			return !((void *(*)(int, int, int *))dlsym(own, "dtrace_open"))(3, 0, &error) || dlclose(own) ||
				dlopen("libdtrace.so.2", RTLD_NOW) != dlopen("libdtrace.so.2", RTLD_NOW);
		}
	EOT
	cc -D_GNU_SOURCE -o host host.c; ./host
	mkdir debian; printf "Source: a\n\nPackage: a\nArchitecture: any\n" >debian/control; dpkg-shlibdeps -O /usr/local/bin/dtrace-linked'
	contains "$output" "libdtrace2 (>="
}

@test "without our package, dpkg's hook follows a libdtrace that brings a directory of its own, or a new version" {
	enable
	in_layer 'unpack_installed libdtrace2; repack libdtrace2; mv /tmp/libdtrace2.deb /tmp/usual.deb; make_moved_deb; dpkg -i /tmp/libdtrace2.deb'
	starts_on_the_cache
	in_layer 'dpkg -i /tmp/usual.deb; make_newer_debs; dpkg -i /tmp/libdtrace2.deb /tmp/dtrace.deb'
	starts_alone
}

# Has the installed front need a library that is nowhere.
BREAK_FRONT='perl -pi -e s/libc.so.6/libx.so.6/'
# Makes an adapter that kills the program as it is loaded.
BREAK_ADAPTER="echo '__attribute__((constructor)) void dies(void) { __builtin_trap(); }' | cc -shared -fPIC -x c -o dtrace-cache-adapter.so -"

@test "enable undoes itself if DTrace then does not start, or compiles nothing" {
	for fault in "$BREAK_ADAPTER" "$BREAK_FRONT dtrace-cache-front.so"; do
		run -1 in_layer "cd /usr/local/libexec/dtrace-cache; $fault; dtrace-cache enable"
		contains "$output" "DTrace fails with the front, and not without"
		equal "$(in_layer 'ldconfig -p; ls /etc/ld.so.conf.d' | grep -e cache-front -e cache.conf)" ""
	done
	starts_alone
}

@test "a front that stops DTrace is taken out by a renewal, by a refusal, and though this user's dtrace starts" {
	break_both="$BREAK_FRONT /usr/local/libexec/dtrace-cache/*front.so /usr/lib/dtrace-cache-front/libdtrace.so.2; dtrace -V && false"
	in_layer 'cp -a /usr/local/libexec/dtrace-cache /tmp/whole'
	for then in 'dtrace-cache enable --renew' 'rm /usr/local/libexec/dtrace-cache/*adapter.so; dtrace-cache enable' \
		'LD_LIBRARY_PATH=$SYSTEM dtrace-cache enable' 'ln -s /bin/true /usr/local/bin/dtrace; dtrace-cache enable'; do
		in_layer 'cp -a /tmp/whole/* /usr/local/libexec/dtrace-cache/'
		enable
		run -1 in_layer "$break_both; $then"
		contains "$output" "so the front is taken out"
		in_layer '/usr/sbin/dtrace -V'
	done
}

@test "a renewal tries such a front again only once a library of ours or of DTrace's has changed" {
	own=/usr/local/libexec/dtrace-cache/dtrace-cache-front.so
	enable
	run -1 in_layer "cp $own /tmp/whole; $BREAK_FRONT $own; dtrace-cache enable --renew"
	run -0 in_layer 'strace -o /tmp/calls -e trace=/^rename dtrace-cache enable --renew; cat /tmp/calls; dtrace-cache status || true'
	lacks "$output" new-front
	contains "$output" "without the cache: DTrace failed with the front, so that was taken out"
	in_layer 'touch $SYSTEM/libdtrace.so.2; dtrace-cache enable --renew'
	# Another libdtrace comes, and goes again.
	for change in 'mkdir $near; cp $SYSTEM/libdtrace.so.2 $near/; echo >>$near/libdtrace.so.2' 'rm -r $near'; do
		run -1 in_layer "near=/usr/local/lib/${SYSTEM##*/}; $change; ldconfig; dtrace-cache enable --renew"
		contains "$output" "DTrace fails with the front, and not without"
	done
	in_layer "mv /usr/sbin/dtrace /usr/local/sbin/; cp -p /tmp/whole $own; dtrace-cache enable --renew; mv /usr/local/sbin/dtrace /usr/sbin/"
	starts_on_the_cache
}

@test "a renewal tries a new adapter, and does not put it in again while there is no DTrace to try" {
	enable
	run -1 in_layer "cd /usr/local/libexec/dtrace-cache; $BREAK_ADAPTER; dtrace-cache enable --renew"
	contains "$output" "DTrace fails with the front, and not without"
	for gone in /usr/sbin/dtrace '$SYSTEM/libdtrace.so.2*'; do
		in_layer "tar -cPf /tmp/gone.tar $gone; echo >>\$SYSTEM/libdtrace.so.2; rm $gone; ldconfig
			dtrace-cache enable --renew; tar -xPf /tmp/gone.tar; ldconfig"
		starts_alone
	done
	run -1 in_layer 'mv /usr/sbin/dtrace /tmp/; cp /bin/false /usr/sbin/dtrace; dtrace-cache enable --renew'
	contains "$output" "now fails without it too"
	in_layer 'mv /tmp/dtrace /usr/sbin/'
	starts_alone
}

@test "a DTrace that fails by itself is no reason to take a front out" {
	in_layer 'cp /bin/false /usr/sbin/dtrace'
	enable
	lacks "$(in_layer 'strace -e trace=/^rename dtrace-cache enable --renew 2>&1')" new-front
	run -1 in_layer 'sed -i "1s, for /, for /other/," /etc/ld.so.conf.d/*dtrace-cache.conf
		chmod g+w /usr/local/libexec; dtrace-cache enable'
	contains "$output" "so the other installation's front stays"
}

@test "a renewal that finds all well runs no dtrace on PATH" {
	enable
	run -0 in_layer 'printf "#!/bin/sh\ntouch /tmp/ran\n" | install /dev/stdin /usr/local/bin/dtrace; dtrace-cache enable --renew; test ! -e /tmp/ran'
}

@test "enable says that DTrace runs without the cache if the adapter cannot be loaded, or the cache is off" {
	run -0 in_layer 'DTRACE_CACHE=off dtrace-cache enable'
	equal "$output" "Enabled, but /usr/sbin/dtrace runs without the cache: DTRACE_CACHE turns the cache off"
	run -0 in_layer 'perl -pi -e s/libbpf.so/libbxx.so/ /usr/local/libexec/dtrace-cache/*adapter.so; dtrace-cache enable'
	[[ ${lines[0]} == "Enabled, but /usr/sbin/dtrace runs without the cache: "*libbxx.so* ]]
}

@test "in a container and in a chroot, enable stores nothing of the running kernel" {
	contains "$(in_layer 'dtrace-cache enable')" "nothing of the running kernel is stored"
	equal "$(count layer/upper/var/cache/dtrace/*.v1.*)" 0
	# A plain chroot has the machine's own processes.
	run -0 unshare --mount sh -ec "mount -t overlay -o lowerdir=$WORLD/sid,upperdir=layer/upper,workdir=layer/work layer layer/root
		cd layer/root; mount -t proc proc proc; mount -t sysfs -o ro sysfs sys; mount --rbind /dev dev; mount -t tmpfs -o mode=755 run run
		env -i DTRACE_OPT_SYSLIBDIR=/opt/dlib $(command -v chroot) . /usr/local/bin/dtrace-cache enable"
	contains "$output" "nothing of the running kernel is stored"
	equal "$(count layer/upper/var/cache/dtrace/*.v1.*)" 0
}

@test "enable stays, and says so, if DTrace fails without us too" {
	run -0 in_layer 'DTRACE_OPT_BTFPATH=none dtrace-cache enable'
	contains "$output" "not tried, since DTrace fails without us too"
	starts_on_the_cache
}

@test "enable --root tries that root's DTrace" {
	root='mkdir -p /tmp/root; mount --rbind / /tmp/root; mount --make-rprivate /tmp/root'
	front=/usr/local/libexec/dtrace-cache/dtrace-cache-front.so
	run -1 in_layer "$root; cp $front /tmp/broken; $BREAK_FRONT /tmp/broken; mount --bind /tmp/broken /tmp/root$front; dtrace-cache enable --root /tmp/root"
	contains "$output" "DTrace fails with the front, and not without"
	equal "$(in_layer "$root; dtrace-cache enable --root /tmp/root")" "Enabled, and DTrace starts. It was only asked for its version."
	starts_on_the_cache
}

@test "a binding that is named libdtrace.so, and opens DTrace from its constructor, gets the cache" {
	enable
	run -0 in_layer 'cd /tmp; dtrace-cache build >/dev/null
		echo "void *dtrace_open(int, int, int *); int dtrace_init(void *); void *dtrace_program_strcompile(void *, char *, int, int, int, void *);
			__attribute__((constructor)) void opens(void) { int e; void *d = dtrace_open(3, 0, &e); dtrace_init(d); dtrace_program_strcompile(d, \"BEGIN\", 3, 0, 0, 0); }" |
			cc -shared -fPIC -x c -o libdtrace.so - -x none $SYSTEM/libdtrace.so.2
		echo "void *dlopen(char *, int); int main(void) { return !dlopen(\"/tmp/libdtrace.so\", 1); }" | cc -x c -o host -
		DTRACE_CACHE_DEBUG=1 timeout -s KILL 60 ./host'
	contains "$output" "takes its kernel types from the cache"
}

@test "with the cache off, in either way, nothing of libdtrace is rewritten" {
	enable
	in_layer 'cat >/tmp/spy.c <<-EOT
		#include <sys/syscall.h>
		#include <unistd.h>
		int mprotect(void *at, size_t size, int how) { if (how == 3 && size < 1 << 20) write(1, "unlocked", 8); return syscall(SYS_mprotect, at, size, how); }
	EOT
	cc -shared -fPIC -o /tmp/spy.so /tmp/spy.c'
	contains "$(in_layer 'LD_PRELOAD=/tmp/spy.so dtrace -e -n BEGIN')" unlocked
	for off in 'export DTRACE_CACHE=off' 'echo "cache = off" >/etc/dtrace-cache.conf'; do
		run -0 in_layer "$off; LD_PRELOAD=/tmp/spy.so dtrace-client open"
		lacks "$output" unlocked
	done
	starts_alone
}

@test "a set-group-ID dtrace runs without the adapter" {
	enable
	in_layer 'chgrp 65534 /usr/sbin/dtrace; chmod g+s /usr/sbin/dtrace'
	starts_alone
}

@test "make uninstall disables, and make install prints the one command" {
	enable
	run -0 in_layer 'mount --bind /opt/source /src; make="make -s -C /src CFLAGS=-O2\ -g1\ -Werror"
		eval $make uninstall; ldconfig -p; ls /etc/ld.so.conf.d /etc/dpkg/dpkg.cfg.d /usr/lib; eval $make install'
	lacks "$output" cache-front
	lacks "$output" cache.conf
	lacks "$output" cache-local
	contains "${lines[-1]}" "sudo /usr/local/bin/dtrace-cache enable"
}
