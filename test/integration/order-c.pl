#!/usr/bin/perl
# Reads what `dtrace-cache type --all` has printed for all types of vmlinux, and writes it as one file
# of C: each definition follows those that it needs. Names that are defined twice get "___" and a number.
use strict;
use warnings;

my (%definitions, @all);
for (grep { length } split m{^/\* module vmlinux \*/\n}m, do { local $/; <> }) {
	s/^#ifdef __SUNW_D\n.*//ms;
	my ($size) = m{size (\d+) \*/\n\z};
	# Different files may use one tag for a struct, a union and an enum.
	s/\b(union|enum) \w+\K/$1 eq 'enum' ? '___0' : '___1'/ge;
	my $bare = s{ */\*.*?\*/| __attribute__\S*\)}{}gr;
	my ($name) = $bare =~ /\A((?:struct|union|enum) \w+) \{/;
	($name) = $bare =~ /^\S[^(\n]*\(\*+(?:const |volatile )*(\w+)\).*;\n\z/m unless $name;
	($name) = $bare =~ /^\S.*?(\w+)(?:\[\d*\]|\(.*\))*;\n\z/m unless $name;
	next if $bare !~ /\{|^typedef/;
	my $suffix = $definitions{$name} ? '___' . @all : '';
	s/\A\Q$name\E\K/$suffix/ or s/.*\b\Q$name\E\b\K/$suffix/s if $suffix;
	s/^ +\w+\K(?= = )/'___' . @all/gme;
	push @all, { text => $_, size => $size // -1, suffix => $suffix };
	push @{ $definitions{$name} }, $all[-1];
}

# The size in a line's comment tells which of several types of one name it means.
sub choose {
	my ($name, $line) = @_;
	my $count = 1;
	$count *= $_ || 0 for $line =~ /\[(\d*)\]/g;
	my ($size) = $line =~ /size (\d+)/;
	return (grep({ $_->{size} * $count == ($size // 0) } @{ $definitions{$name} }), $definitions{$name}[0])[0];
}

# A plain typedef needs its target only once something needs the typedef's size.
sub define {
	my ($definition, $needs_size) = @_;
	my $is_alias = $definition->{text} =~ /\Atypedef [^{\[]*\z/;
	return if $definition->{seen}{ $needs_size || !$is_alias }++;
	my @lines = split /^/, $definition->{text};
	for my $line (@lines) {
		my $types = $line =~ s{/\*.*|//.*|^\}.*|^ *\} .*|\w+ \{| = .*}{}gr =~ s/\b(?<!struct )(?<!union )\w+(?=(\[\d*\])*(:\d+)?;|\)[(\[]|\()//r;
		my $by_value = $types =~ /\)\[/ || $types !~ /[*(]/ && ($needs_size || !$is_alias);
		for my $name (grep { $definitions{$_} } $types =~ /((?:\b(?:struct|union|enum) )?\w+)/g) {
			my $used = choose($name, $line);
			next if $used == $definition || ($name =~ /^(struct|union) / && !$by_value);
			define($used, $by_value);
			$line =~ s/\b\Q$name\E\b/$name$used->{suffix}/;
		}
	}
	print @lines unless $definition->{is_printed}++;
}

print "$_;\n" for sort grep { /^(struct|union) / } keys %definitions;
define($_, 1) for @all;
