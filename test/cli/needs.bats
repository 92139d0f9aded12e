# What the build says of packages that are missing or too old.
load setup

# Builds in a directory without a space, with none of the settings of the make that runs the tests.
build_with() {
	local dir status=0
	dir=$(mktemp -d)
	env -u MAKEFLAGS -u MAKELEVEL make -s -C "$TOP" BUILD="$dir" "$@" || status=$?
	rm -r "$dir"
	return $status
}

listed() {
	"$TOP/tools/scripts/needs" functions | sort
}

# library_without FILE FUNCTION: a library with each function that we need but one.
library_without() {
	listed | grep -vx "$2" | sed 's/.*/void &(void) {}/' | cc -shared -x c -o "$1" -
}

# system_with MANAGER HEADER...: a PATH with that package manager, and a compiler without the headers.
system_with() {
	rm -rf bin broken
	mkdir bin broken
	for program in as cat cc cmp env grep head ld make mkdir mktemp pkg-config realpath rm sed tail; do
		ln -s "$(command -v $program)" bin/
	done
	printf '#!/bin/sh\necho 0\n' >bin/id
	printf '#!/bin/sh\necho "%s $*"\nexit "${REFUSES:-0}"\n' "$1" >"bin/$1"
	chmod +x bin/id "bin/$1"
	for header in "${@:2}"; do
		echo '#error absent' | install -D /dev/stdin "broken/$header"
	done
}

on_that_system() {
	env -u MAKEFLAGS -u MAKELEVEL -u CC PATH="$PWD/bin" CPATH="$PWD/broken" "$@"
}

@test "a libctf or a libbpf that lacks a function ends the build with one line, which names the package" {
	while read -r file function package; do
		old=$(mktemp -d)
		library_without "$old/$file" "$function"
		run -2 build_with -j4 LDFLAGS="-L$old"
		rm -r "$old"
		equal "${#lines[@]}" 1
		[[ $output =~ "The package "[^\ ]*"$package"[^\ ]*" is too old".*" lacks $function()" ]]
	done <<-EOT
		libctf-nobfd.so ctf_add_const binutils
		libbpf.so btf__free libbpf
	EOT
}

@test "a fault of the compiler, the linker, the sysroot or pkg-config is not blamed on a package of this machine" {
	while IFS='|' read -r setting message; do
		run -2 build_with "$setting"
		equal "${#lines[@]}" 1
		[[ $output =~ $message ]]
	done <<-EOT
		CC=absent-linux-gnu-gcc|The compiler absent-linux-gnu-gcc fails: .*not found
		CFLAGS=-march=bogus|The compiler .* fails: .*bogus
		CFLAGS=--sysroot=/nonexistent|The sysroot of .* lacks these packages
		LDFLAGS=-Wl,--bogus|No program links with libctf.*bogus
		PKG_CONFIG=absent-pkg-config|absent-pkg-config fails: .*not found
	EOT
}

@test "strict flags, and warnings on standard error, do not fail the build's checks" {
	dir=$(mktemp -d)
	echo 'not a library' >"$dir/preloaded.so"
	env -u MAKEFLAGS -u MAKELEVEL LD_PRELOAD="$dir/preloaded.so" make -s -C "$TOP" BUILD="$dir" CFLAGS=-pedantic-errors "$dir/checked"
	rm -r "$dir"
}

@test "the build checks for exactly the functions of libctf and libbpf that the programs call" {
	called=$(nm -D --undefined-only "$BUILD"/{dtrace-cache,libdtrace-cache.so.1,dtrace-cache-{adapter,examiner}.so,type-size} |
		awk '$1 == "U" { sub(/@.*/, "", $2); print $2 }' | grep -E '^(ctf|btf|libbpf)_' | sort -u)
	equal "$(listed | comm -3 - <(echo "$called") | xargs)" ""
}

@test "a missing package is named as apt, dnf or emerge knows it, with its repository" {
	while read -r manager packages; do
		system_with "$manager" ini.h ctf-api.h
		run -1 on_that_system "$TOP/tools/scripts/needs" check build
		equal "$output" "Run 'tools/scripts/needs install build', or install these packages: $packages"
	done <<-EOT
		apt-get libinih-dev binutils-dev
		dnf inih-devel (in CodeReady Builder on Enterprise Linux) binutils-devel
		emerge dev-libs/inih sys-libs/binutils-libs
	EOT
}

@test "with dnf, the demo needs only the build's packages, and a failure names the repositories" {
	system_with dnf ini.h
	REFUSES=1 run -2 on_that_system make -s -C "$TOP" BUILD=/nonexistent setup demo
	equal "${lines[0]}" "dnf install -y inih-devel"
	contains "${lines[1]}" "inih-devel (in CodeReady Builder"
	REFUSES=1 run -2 on_that_system make -s -C "$TOP" BUILD=/nonexistent setup check
	contains "${lines[0]}" "dnf install -y inih-devel bats"
	contains "${lines[1]}" "bats (in EPEL"
}
