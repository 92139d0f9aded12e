load setup

TARBALL=$BUILD/dtrace-cache-$(dtrace-cache --version | cut -d" " -f2).tar.gz

# The builds here are users' own, and take nothing from the make that runs the tests.
unset MAKEFLAGS MFLAGS MAKELEVEL

setup_file() {
	export DEBS=$BATS_FILE_TMPDIR
	tar -xf "$TARBALL" -C "$DEBS"
	(unset BUILD && cd "$DEBS"/dtrace-cache-*/ && dpkg-buildpackage -b -us -uc -J"$(nproc)" >../build.log 2>&1) || {
		tail -n 30 "$DEBS/build.log"
		false
	}
}

@test "the .debs pass lintian without errors" {
	run -0 lintian --allow-root --fail-on error "$DEBS"/*.changes
	measured "lintian: $(grep -c ^W: <<<"$output") warnings"
}

@test "in a clean root the .deb does the main job, and a kernel's package runs its hooks" {
	release=$(release_of 6.1)
	root=$WORLD/clean
	rm -rf "$root"
	bootstrap "$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)" "$root" --include=kmod,linux-base \
		--customize-hook="copy-in $(echo "$DEBS"/{dtrace-cache,libdtrace-cache1}_*.deb) /tmp" \
		--customize-hook='chroot "$1" sh -c "apt-get install -qq --no-install-recommends /tmp/*.deb >/dev/null"'

	run -0 in_root "$root" sh -ec 'dtrace-cache build; dtrace-cache type list_head; dtrace-cache exec env'
	contains "${lines[0]}" /var/cache/dtrace/
	contains "$output" "struct list_head *prev;"
	contains "$output" LD_PRELOAD=/usr/libexec/dtrace-cache/
	[ -f "$root/var/cache/dtrace/CACHEDIR.TAG" ]

	in_root "$root" sh -c 'dpkg --force-depends -i /kernels/6.1/debs/*.deb'
	in_root "$root" dtrace-cache verify --kernel "$release" --no-modules
	(($(du -sm "$root/var/cache/dtrace" | cut -f1) < 12))
	in_root "$root" dtrace-cache prune
	contains "$(in_root "$root" dtrace-cache list)" "$release"
	in_root "$root" dpkg -r "linux-image-$release-unsigned"
	lacks "$(in_root "$root" dtrace-cache list)" "$release"

	in_root "$root" dpkg --purge dtrace-cache
	equal "$(count "$root"/var/cache/dtrace/*.v1.* "$root"/etc/ld.so.conf.d/*dtrace*)" 0
	rm -rf "$root"
}

# Installs the tree in "source" under "my prefix", removes the tree, and uses what was installed.
check_installed() {
	local prefix="$PWD/my prefix" hooks image release
	(unset BUILD && make -s -C source -j"$(nproc)" install PREFIX="$prefix" CFLAGS=-O0)
	mv source gone
	PATH="$prefix/bin:/usr/bin:/bin"
	hooks=$prefix/etc/kernel
	release=$(release_of 6.1)
	image=$WORLD/kernels/6.1/boot/vmlinuz-$release

	contains "$(dtrace-cache type list_head)" "struct list_head *prev;"
	contains "$(dtrace-cache exec env)" "$prefix/libexec/dtrace-cache"
	grep -qF "$prefix/libexec/dtrace-cache/dtrace-cache-adapter.so" "$prefix"/libexec/dtrace-cache/*front.so
	sed -n '/^```c$/,/^```$/{/^```/!p}' gone/docs/library.md >example.c
	PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --cflags --libs dtrace-cache | xargs cc -o example example.c
	contains "$(LD_LIBRARY_PATH=$prefix/lib ./example)" "bytes, in vmlinux"
	for page in dtrace-cache{,-type,-find,-diff,-check}.1 {libdtrace-cache,dtcache_open}.3 dtrace-cache.conf.5; do
		run -0 --separate-stderr man --warnings -l "$prefix/share/man/man${page##*.}/$page"
		contains "$output" NAME
		equal "${stderr?}" ""
	done

	# No hook fails or uses stdout, whatever happens.
	for hook in postinst.d/dtrace-cache "install.d/95-dtrace-cache.install add"; do
		read -r script verb <<<"$hook"
		run -0 --separate-stderr "$hooks/$script" ${verb:+"$verb"} 0.0-missing
		equal "$output" ""
		contains "${stderr:?}" "installed all the same"
	done
	run -0 "$hooks/install.d/95-dtrace-cache.install" add "$release" /boot/entry "$image"
	equal "$output" ""
	dtrace-cache path --image "$image"
	"$hooks/install.d/95-dtrace-cache.install" remove "$release" /boot/entry
	run -1 dtrace-cache path --image "$image"
	"$hooks/postrm.d/dtrace-cache" "$(uname -r)"
	dtrace-cache path

	(unset BUILD && make -s -C gone uninstall PREFIX="$prefix")
	equal "$(find "$prefix" ! -type d)" ""
}

@test "make install works from a fresh clone, with the checkout gone" {
	git -C "$TOP" rev-parse HEAD >/dev/null 2>&1 || skip "this is not a git checkout"
	git clone -q "$TOP" source
	check_installed
}

@test "make install works from the tarball, with the source gone" {
	mkdir source
	tar -xf "$TARBALL" --strip-components=1 -C source
	check_installed
}

@test "the tarball has what git tracks, and nothing else" {
	git -C "$TOP" rev-parse HEAD >/dev/null 2>&1 || skip "this is not a git checkout"
	git clone -q "$TOP" source
	touch source/docs/stray
	(unset BUILD && make -s -C source dist)
	equal "$(tar -tf source/build/*.tar.gz | cut -d/ -f2- | grep -vx MANIFEST)" "$(git -C source ls-files)"
}

@test "the version is the same everywhere" {
	version=$(dtrace-cache --version | cut -d' ' -f2)
	contains "$(head -1 "$TOP/debian/changelog")" "($version)"
	grep -qx "Version: *$version" "$TOP/tools/packaging/dtrace-cache.spec"
}
