# No text is cut, however long the names in it are.
load setup

@test "type keeps a long name whole in a comment" {
	name=s$(printf '%02000d' 7)
	compile program.o <<<"struct $name { int a; } v; enum e$name { X } w;"
	run -0 dtrace-cache type --btf program.o "struct $name.a"
	contains "$output" "in struct $name */"
	run -0 dtrace-cache type --btf program.o --clauses "enum e$name"
	contains "$output" "@[e${name}__name[arg0]] = count(); */"
}

@test "find keeps a line of over 64 KiB whole" {
	name=t$(printf '%04000d' 7)
	compile program.o <<<"typedef int $name; struct s { void (*f)($(printf "$name, %.0s" {1..20}) char); } v;"
	run -0 dtrace-cache find --btf program.o --member f
	contains "${output: -40}" "char); /* offset 0 */"
}
