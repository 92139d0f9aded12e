#!/usr/bin/perl
# Reads `bpftool btf dump`, and prints one line for each named type and function: its kind, its name
# and all that a script can see of it. facts.jq makes the same lines of `dtrace-cache type --json`.
# A bit-field has its bare integer, as in CTF. With an argument, what diff does not count is left out:
# the names of parameters, and the enumerators of a member's unnamed enum, which it lists apart.
use strict;
use warnings;

my $for_diff = shift;
my @types = ({ kind => 'INT', name => 'void' });
while (<STDIN>) {
	my ($id, $kind, $name, $rest) = /^(?:\[(\d+)\] (\w+) |\t)'(.*?)'(.*)/ or next;
	my %fields = (name => $name eq '(anon)' ? '' : $name, kind => $kind, items => [], $rest =~ /(\w+)=([^ ,]+)/g);
	if ($id) { $types[$id] = \%fields } else { push @{ $types[-1]{items} }, \%fields }
}

sub is_qualifier { $_[0]{kind} =~ /^(CONST|VOLATILE|RESTRICT|TYPE_TAG)$/ }

sub size {
	my $t = $types[shift];
	return size($t->{type_id}) if is_qualifier($t) || $t->{kind} eq 'TYPEDEF';
	return $t->{nr_elems} * size($t->{type_id}) if $t->{kind} eq 'ARRAY';
	return $t->{kind} eq 'PTR' ? 8 : $t->{size} // 'null';
}

# The C for the type $id around the declarator $inner, without spaces.
sub spell {
	my ($id, $inner, $with_names, %qualifiers) = @_;
	my $t = $types[$id];
	my $qualifiers = join '', grep { $qualifiers{$_} } qw(const volatile restrict);
	my $bound = $inner =~ /^\*/ ? "($inner)" : $inner;
	return spell($t->{type_id}, $inner, 0, %qualifiers, lc $t->{kind} => 1) if is_qualifier($t);
	return spell($t->{type_id}, "*$qualifiers$inner", 0) if $t->{kind} eq 'PTR';
	return spell($t->{type_id}, $bound . '[' . ($t->{nr_elems} || '') . ']', 0, %qualifiers) if $t->{kind} eq 'ARRAY';
	if ($t->{kind} eq 'FUNC_PROTO') {
		my @parameters = map { $_->{type_id} ? spell($_->{type_id}, $with_names ? $_->{name} : '', 0) : '...' } @{ $t->{items} };
		return spell($t->{ret_type_id}, "$bound(" . (join(',', @parameters) || 'void') . ')', 0);
	}
	my $tag = $t->{fwd_kind} // ($t->{kind} =~ /^(STRUCT|UNION|ENUM)/ ? lc $1 : '');
	return $qualifiers . $tag . ($t->{name} =~ s/ //gr || '{...}') . $inner;
}

# The members or enumerators of $t, with those of whatever has no name inside it.
sub inside {
	my ($t, $prefix, $start) = @_;
	return if $t->{kind} =~ /^ENUM/ && length $prefix && $for_diff;
	return map { "$prefix$_->{name}=" . $_->{val} =~ s/U?LL$//r } @{ $t->{items} } if $t->{kind} =~ /^ENUM/;
	return unless $t->{kind} =~ /^(STRUCT|UNION)$/;
	return map {
		my ($offset, $name, $id) = ($start + $_->{bits_offset}, $_->{name}, $_->{type_id});
		$id = $types[$id]{type_id} while $_->{bitfield_size} && $types[$id]{type_id};
		(length $name ? join(':', "$prefix$name", spell($id, '', 0), $offset, $_->{bitfield_size} // 0, size($_->{type_id})) : ()),
			unnamed($id, length $name ? "$prefix$name." : $prefix, $offset);
	} @{ $t->{items} };
}

sub unnamed {
	my ($id, @where) = @_;
	$id = $types[$id]{type_id} while is_qualifier($types[$id]) || $types[$id]{kind} eq 'ARRAY';
	return length $types[$id]{name} ? () : inside($types[$id], @where);
}

for my $id (1 .. $#types) {
	my $t = $types[$id];
	my $kind = lc $t->{kind} =~ s/64$//r;
	next unless length $t->{name};
	if ($kind eq 'func') {
		print "function $t->{name} ", spell($t->{type_id}, $t->{name}, !$for_diff), "\n";
	} elsif ($kind eq 'typedef') {
		print join(' ', $kind, $t->{name}, size($id), spell($t->{type_id}, '', 0), sort { $a cmp $b } unnamed($t->{type_id}, '', 0)), "\n";
	} elsif ($kind =~ /^(struct|union)$/ || ($kind eq 'enum' && @{ $t->{items} })) {
		print join(' ', $kind, $t->{name}, size($id), sort { $a cmp $b } inside($t, '', 0)), "\n";
	}
}
