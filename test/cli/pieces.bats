# Pieces of the list of traceable functions, as packagers make them and as stores keep them.
# test/integration/functions.bats holds such pieces against real kernels.
load setup

PIECES=c0ffee00.v1.functions

# package RELEASE BUILD-ID: an installed kernel with two modules that have BTF and sites.
package() {
	local module tree=root/lib/modules/$1/kernel
	mkdir -p root/boot "$tree"
	elf_image btf/vmlinux "$2" "$1" >"root/boot/vmlinuz-$1"
	for module in alpha:0a beta:0b; do
		traced_module "${module%:*}" "${module#*:}" <<<"traced ${module%:*}_probe; .section .BTF; .incbin \"btf/${module%:*}\"" |
			xz >"$tree/${module%:*}.ko.xz"
	done
}

# lines_of [ARCHITECTURE [RELEASE]]: sets $output to the piece of the module on stdin, or to why it has none.
lines_of() {
	rm -rf one out
	mkdir one
	elf_image btf/vmlinux c0ffee00 1.0 >vmlinux
	traced_module one "${BUILD_ID-01}" "$@" >one/one.ko
	DTRACE_CACHE_DEBUG=1 dtrace-cache build --image vmlinux --modules one --output out/ >/dev/null 2>log
	if [[ -e out/$PIECES ]]; then
		output=$(tail -c +$((192 + 144 + 1)) out/$PIECES | xargs)
	else
		output=$(sed -n 's/.*no piece is made of.*one.ko: //p' log)
	fi
}

@test "sites are sorted by section and place, named by the first symbol there, and dropped from .init" {
	lines_of <<-'EOT'
		.subsection 1; traced second; .subsection 0
		.section .init.text, "ax"; traced setup
		.section .text.unlikely, "ax"; traced rare.cold
		.text; first: alias: site; .skip 16; untraced: .skip 16; marked.isra.0: endbr64; site; .skip 16
	EOT
	equal "$output" "first marked.isra.0 second rare.cold"
}

@test "on x86-64 a site in a replaced weak function is invalid, where the kernel is sure to say so" {
	lines_of x86_64 5.19.0-1 <<<"traced kept; site; .skip 16"
	equal "$output" "kept __ftrace_invalid_address___16"
	lines_of x86_64 5.14.0-503.el9 <<<"traced kept; site; .skip 16"
	contains "$output" "not every kernel names alike"
}

@test "on arm64 a site may come before its function, and mapping symbols name nothing" {
	lines_of aarch64 <<<"site; nop; nop; one: nop; nop; ret; nop; site; nop; nop; two: nop; nop; ret"
	equal "$output" "one two"
	lines_of aarch64 <<<"one: site; nop; nop; ret; two: bti c; site; nop; nop; ret"
	equal "$output" "one two"
}

@test "no piece is made where the file does not settle what the kernel would list" {
	while IFS='|' read -r architecture code why; do
		lines_of "$architecture" <<<"$code"
		contains "$output" "$why"
	done <<-'EOT'
		s390x|traced one|neither for x86-64 nor for arm64
		x86_64|site; .skip 16; traced one|no symbol before it
		x86_64|one: .skip 4; site; .skip 16|not every kernel names alike
		x86_64|traced one.llvm.123|not every kernel prints alike
		x86_64|traced one; end:|at the end of a section
		x86_64|L0label: traced one|only some kernels take for a label
		x86_64|traced one; .section __mcount_loc, "a"; .quad elsewhere|outside its code
		x86_64|traced one; .section __mcount_loc, "a"; .quad 0|damaged
		aarch64|one: site; nop; nop; two: site; nop; nop; ret|either of two functions
		aarch64|traced one; .section __mcount_loc, "a"; .quad one|calls mcount
	EOT
	lines_of <<<"traced $(printf 'x%.0s' {1..128})"
	contains "$output" "not every kernel prints alike"
	BUILD_ID='' lines_of <<<"traced one"
	contains "$output" "no build-id"
}

@test "build makes the pieces of the modules that it converts, with the same bytes anywhere" {
	package 1.0 c0ffee00
	run -0 traced -f -o trace dtrace-cache build --kernel 1.0 --root root
	equal "$output" "$(echo "$PWD"/store/*.ctfa)"
	equal "$(grep -c 'open.*alpha.ko.xz' trace)" 1
	mv root moved
	dtrace-cache rebuild --kernel 1.0 --root moved -j 1 --output out/
	cmp {store,out}/$PIECES
	dtrace-cache build --kernel 1.0 --root moved --output alone/entry
	equal "$(ls alone)" entry
}

@test "build adds the pieces to an entry that has none, and then writes nothing" {
	package 1.0 c0ffee00
	dtrace-cache build --kernel 1.0 --root root
	rm store/$PIECES
	dtrace-cache build --kernel 1.0 --root root
	ln store/$PIECES before
	dtrace-cache build --kernel 1.0 --root root
	[ before -ef store/$PIECES ]
}

@test "each add-on's pieces have a name of their own" {
	package 1.0 c0ffee00
	for module in alpha beta; do
		mkdir $module
		cp root/lib/modules/1.0/kernel/$module.ko.xz $module/
		dtrace-cache build --kernel 1.0 --root root --modules $module --add-on --output store/
	done
	run -0 dtrace-cache list --json
	json '[.pieces[] | (.path | test("/c0ffee00\\+[0-9a-f]{32}\\.v1\\.functions$")), .count] | @csv' true,1,true,1
}

@test "a module that is rebuilt again and again has one piece in the store" {
	package 1.0 c0ffee00
	for build in 01 02 03; do
		traced_module gamma $build <<<"traced build_$build" >root/lib/modules/1.0/gamma.ko
		dtrace-cache build --kernel 1.0 --root root
	done
	equal "$(grep -ao 'build_0.\|alpha_probe' store/$PIECES | xargs)" "alpha_probe build_03"
}

@test "the pieces of modules that a later source lacks stay in the store" {
	package 1.0 c0ffee00
	dtrace-cache build --kernel 1.0 --root root
	mkdir extra
	traced_module gamma 01 <<<"traced gamma_probe" >extra/gamma.ko
	dtrace-cache build --kernel 1.0 --root root --modules extra
	equal "$(grep -ao '[a-z]*_probe' store/$PIECES | xargs)" "alpha_probe beta_probe gamma_probe"
}

@test "a module whose BTF is refused displaces no piece, and one that gives no piece is counted" {
	package 1.0 c0ffee00
	dtrace-cache build --kernel 1.0 --root root
	cp store/$PIECES before
	mkdir foreign
	traced_module alpha ff <<<'traced foreign; .section .BTF; .ascii "no BTF"' >foreign/alpha.ko
	dtrace-cache build --kernel 1.0 --root root --modules foreign
	cmp before store/$PIECES
	traced_module gamma "" <<<"traced one" >root/lib/modules/1.0/gamma.ko
	run -0 dtrace-cache build --kernel 1.0 --root root
	contains "$output" "1 of 3 modules have no piece"
	run -0 dtrace-cache status --kernel 1.0 --root root
	lacks "$output" functions:
}

@test "list, status and verify know pieces, whole or damaged" {
	package 1.0 c0ffee00
	dtrace-cache build --kernel 1.0 --root root
	[[ $(dtrace-cache list | tail -2 | xargs) =~ ^"RELEASE PIECES ".*" 1.0 2 ".*" named no ".*$PIECES$ ]]
	contains "$(dtrace-cache status --kernel 1.0 --root root)" "$PIECES (named store, 2 pieces"
	run -0 dtrace-cache verify --kernel 1.0 --root root --json
	json '[.pieces[] | .ok, .checked] | @csv' true,2

	flip store/$PIECES beta_probe
	run -1 dtrace-cache verify
	contains "$output" "$PIECES: damaged"
	run -0 dtrace-cache list --json
	json '.pieces[0].state' damaged
	contains "$(dtrace-cache status --kernel 1.0 --root root)" "$PIECES: damaged"
	contains "$(dtrace-cache prune --root root)" "$PIECES (503 B): damaged"
}

@test "verify finds a piece that its module's file does not give, and the pieces of another kernel" {
	package 1.0 c0ffee00
	package 2.0 c0ffee01
	dtrace-cache build --kernel 1.0 --root root --output out/
	cp out/$PIECES renamed
	run -1 dtrace-cache verify --kernel 2.0 --root root renamed
	contains "$output" "renamed: has the pieces of another kernel"
	traced_module alpha 0a <<<"alpha_probe: .skip 16" | xz >root/lib/modules/1.0/kernel/alpha.ko.xz
	run -1 dtrace-cache verify --kernel 1.0 --root root out/$PIECES
	contains "$output" "the piece of alpha differs from the module's file"
}

@test "pieces stay and go with their entry" {
	package 1.0 c0ffee00
	package 2.0 c0ffee01
	for choice in "--kernel 1.0" "--keep 1" "--older-than 1d" "--root root"; do
		dtrace-cache build --all-installed --root root
		touch -d '2 days ago' store/c0ffee00* store/*.functions
		[[ $choice != --root* ]] || rm -r root/boot/vmlinuz-1.0 root/lib/modules/1.0
		read -ra choice <<<"$choice"
		dtrace-cache prune "${choice[@]}"
		equal "$(count store/c0ffee00*) $(count store/c0ffee01*)" "0 2"
	done
}

@test "pieces without an entry stay while their kernel is installed" {
	package 1.0 c0ffee00
	dtrace-cache build --kernel 1.0 --root root
	rm store/*.ctfa
	contains "$(dtrace-cache prune --root root)" "in 0 files"
	elf_image btf/vmlinux c0ffee01 1.0 >root/boot/vmlinuz-1.0
	contains "$(dtrace-cache prune --root root)" "neither running nor installed"
}

@test "pieces count towards the cap, but a writer keeps those of its kernel" {
	package 1.0 c0ffee00
	package 2.0 c0ffee01
	entry=$(dtrace-cache build --kernel 1.0 --root root)
	contains "$(dtrace-cache prune --dry-run --max-size "$(stat -c %s "$entry")")" "$PIECES (503 B): past the size to keep"
	DTRACE_CACHE_MAX_SIZE=1 dtrace-cache build --kernel 2.0 --root root
	equal "$(count store/c0ffee00*) $(count store/c0ffee01*)" "0 2"
}

@test "prune leaves pieces of a later format" {
	mkdir store
	touch store/c0ffee00.v2.functions
	dtrace-cache prune --keep 9
	equal "$(ls store)" c0ffee00.v2.functions
}

@test "a kept file of pieces opens, and its module still gives the same bytes" {
	lines_of <<<"traced probe; traced remove"
	cmp out/$PIECES "$TOP/test/promises/$PIECES"
	contains "$(dtrace-cache verify --image vmlinux --modules one "$TOP/test/promises/$PIECES")" "compared with the source: 1 of 1"
}
