# Entries in layers: a base, and add-ons of modules.
load setup

# Makes a base and one add-on for each module, in the directory $1 or else in the store.
split_kernel() {
	base=$(dtrace-cache build --btf btf --no-modules ${1:+-o "$1"})
	for module in alpha beta; do
		mkdir -p $module
		cp btf/vmlinux btf/$module $module/
		dtrace-cache build --btf $module --add-on ${1:+-o "$1"}
	done
}

@test "a base and its add-ons are read as one, and are the same bytes wherever they are made" {
	split_kernel
	run -0 type-size -v -b btf 'struct alpha_state' 'struct beta_state'
	contains "$output" "alpha_state: 16 bytes"
	contains "$output" "beta_state: 24 bytes"
	contains "$output" "session: mapped"
	lacks "$output" converted
	split_kernel out/
	equal "$(count out/*)" 3
	for file in out/*; do
		cmp "$file" "store/${file##*/}"
	done
	contains "$(dtrace-cache type --entry "$base" beta_state)" "size 24"
}

@test "list, status and verify know add-ons" {
	split_kernel
	run -0 dtrace-cache list --json
	json '[.entries[] | "\(.kind) \(.modules)"] | sort | join(",")' "add-on 1,add-on 1,entry 0"
	equal "$(dtrace-cache list | grep -c ' +1 ')" 2
	run -0 dtrace-cache status --btf btf --json
	json '[.hit, (.add_ons, .not_stored | length)] | @csv' true,2,0
	run -0 dtrace-cache verify --btf btf --json
	json '[.entries[].checked] | add' 17

	add_on=$(grep -l beta_state store/*)
	flip "$add_on" beta_state
	run -1 dtrace-cache verify
	contains "$output" "$add_on: damaged"
	equal "$(size_of 'struct beta_state')" 24
}

@test "build and path still give one file that covers the source" {
	split_kernel
	run -1 dtrace-cache path --btf btf
	DTRACE_CACHE_DEBUG=1 run -0 dtrace-cache build --btf btf
	lacks "$output" converted
	cmp "$(dtrace-cache path --btf btf)" "$(dtrace-cache build --btf btf -o whole)"
	contains "$(dtrace-cache prune --keep 9)" "in 2 files"
}

@test "a new module beside a large entry is stored by itself" {
	make_btf bulk many 12000 2
	mv many/m1 later
	entry=$(dtrace-cache build --btf many)
	(($(stat -c %s "$entry") > 1 << 20))
	ln "$entry" before
	mv later many/m1
	contains "$(type-size -b many 'struct m1_struct_1')" ": 64 bytes, in m1"
	[ before -ef "$entry" ]
	(($(stat -c %s store/*+*) < 1 << 16))
}

@test "prune removes an add-on that has no base" {
	split_kernel
	contains "$(dtrace-cache prune --keep 1)" "in 0 files"
	rm "$base"
	run -0 dtrace-cache prune --keep 1 --json
	json '[.removed[].reason] | join(",")' "an add-on without its entry,an add-on without its entry"
}

@test "a writer keeps its add-on, whatever the cap and even without a base" {
	add_on=$(DTRACE_CACHE_MAX_SIZE=1 dtrace-cache build --btf btf --add-on)
	[ -f "$add_on" ]
}

@test "an add-on does not stand in for an entry" {
	add_on=$(dtrace-cache build --btf btf --add-on -o out/)
	run -1 dtrace-cache verify --btf btf "$add_on"
	contains "$output" "its entry is neither named nor in a store"
	run -2 dtrace-cache diff "$add_on" btf
	contains "$output" "is an add-on"
	cp "$add_on" "$(dtrace-cache build --btf btf)"
	run -1 dtrace-cache verify
	contains "$output" "disagree on whether it is an add-on"
}

@test "an add-on gives way only to later ones of its kernel that stay, and hold each of its modules" {
	for id in 01 02; do
		dtrace-cache build --btf btf --build-id $id --no-modules
		both=$(dtrace-cache build --btf btf --build-id $id --add-on)
	done
	touch -d '2 days ago' "$both"
	rm btf/beta
	same=$(dtrace-cache build --btf btf --build-id 02 --add-on -o store/)
	touch -d yesterday "$same"
	contains "$(dtrace-cache prune --keep 9)" "in 0 files"

	make_btf module btf alpha 40
	flip "$(dtrace-cache build --btf btf --build-id 02 --add-on -o store/)" alpha_state
	contains "$(dtrace-cache prune --keep 9)" "in 1 file"
	[ -f "$same" ]
	later=$(dtrace-cache build --btf btf --build-id 02 --add-on -o store/)
	contains "$(dtrace-cache prune --keep 9)" superseded
	equal "$(count "$same") $(count "$both" "$later")" "0 2"
}

@test "beside a shipped entry a new module is an add-on, and a stored copy of it is pruned" {
	needs_mounts
	directory=$(sed -n "s/.*DTCACHE_PREFIX='\"\([^\"]*\).*/\1/p" "$BUILD/flags")/lib
	[[ $directory != /usr/lib && -d $directory ]] || skip "$directory cannot be hidden"
	dtrace-cache build --btf btf
	run -0 with_mounts "mount -t tmpfs -o mode=755 none $directory; dtrace-cache build --btf btf -o $directory/dtrace-cache/
		dtrace-cache prune --keep 9
		make_btf module btf gamma 24
		dtrace-cache status --btf btf; type-size -b btf 'struct gamma_state'; dtrace-cache prune --keep 9"
	contains "$output" "needless"
	contains "$output" "gamma_state: 32 bytes"
	contains "$output" "next start: hit"
	contains "${lines[-1]}" "in 0 files"
	equal "$(count store/*.ctfa) $(count store/*+*.ctfa)" "1 1"
}
