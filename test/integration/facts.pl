#!/usr/bin/perl
# Reads `bpftool btf dump`, and prints one line for each named type, function and tracepoint: its kind,
# its name and all that a script can see of it. facts.jq makes the same lines of `dtrace-cache type
# --json`. A bit-field has its bare integer, as in CTF. With an argument, the lines hold what diff
# counts: the sign of a char that is used by value, but neither a parameter's name nor its qualifiers.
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

sub unqualified {
	my $id = shift;
	$id = $types[$id]{type_id} while is_qualifier($types[$id]);
	return $id;
}

# The type of a parameter or a result.
sub passed { $for_diff ? unqualified($_[0]) : $_[0] }

# The C for the type $id around the declarator $inner, without spaces.
sub spell {
	my ($id, $inner, $with_names, %qualifiers) = @_;
	my $t = $types[$id];
	my $qualifiers = join '', grep { $qualifiers{$_} } qw(const volatile restrict);
	my $bound = $inner =~ /^\*/ ? "($inner)" : $inner;
	return spell($t->{type_id}, $inner, 0, %qualifiers, lc $t->{kind} => 1) if is_qualifier($t);
	return spell($t->{type_id}, "*$qualifiers$inner", 0, indirect => 1) if $t->{kind} eq 'PTR';
	return spell($t->{type_id}, $bound . '[' . ($t->{nr_elems} || '') . ']', 0, %qualifiers, indirect => 1) if $t->{kind} eq 'ARRAY';
	if ($t->{kind} eq 'FUNC_PROTO') {
		my @parameters = map { $_->{type_id} ? spell(passed($_->{type_id}), $with_names ? $_->{name} : '', 0) : '...' } @{ $t->{items} };
		return spell(passed($t->{ret_type_id}), "$bound(" . (join(',', @parameters) || 'void') . ')', 0);
	}
	my $tag = $t->{fwd_kind} // ($t->{kind} =~ /^(STRUCT|UNION|ENUM)/ ? lc $1 : '');
	$tag = "<$t->{encoding}>" if $for_diff && $t->{name} eq 'char' && !$qualifiers{indirect};
	return $qualifiers . $tag . ($t->{name} =~ s/ //gr || '{...}') . $inner;
}

# The members or enumerators of $t, with those of whatever has no name inside it.
sub inside {
	my ($t, $prefix, $start) = @_;
	return map { "$prefix$_->{name}=" . $_->{val} =~ s/U?LL$//r } @{ $t->{items} } if $t->{kind} =~ /^ENUM/;
	return unless $t->{kind} =~ /^(STRUCT|UNION)$/;
	return map {
		my ($offset, $name, $id) = ($start + $_->{bits_offset}, $_->{name}, $_->{type_id});
		$id = $types[$id]{type_id} while $_->{bitfield_size} && $types[$id]{type_id};
		(length $name ? join(':', "$prefix$name", spell($id, '', 0), $offset, $_->{bitfield_size} // 0, size($_->{type_id})) : ()),
			unnamed($id, length $name ? "$prefix$name." : $prefix, $offset);
	} @{ $t->{items} };
}

# Behind a pointer, offsets start again.
sub unnamed {
	my ($id, $prefix, $start) = @_;
	my $t = $types[unqualified($id)];
	return unnamed($t->{type_id}, $prefix, $start) if $t->{kind} eq 'ARRAY';
	return unnamed($t->{type_id} // $t->{ret_type_id}, $prefix, 0) if $t->{kind} =~ /^(PTR|FUNC_PROTO)$/;
	return length $t->{name} ? () : inside($t, $prefix, $start);
}

for my $id (1 .. $#types) {
	my $t = $types[$id];
	my $kind = lc $t->{kind} =~ s/64$//r;
	next unless length $t->{name};
	if ($kind eq 'typedef' && $t->{name} =~ /^btf_trace_(.+)/) {
		my ($name, undef, @arguments) = ($1, @{ $types[ $types[ $t->{type_id} ]{type_id} ]{items} });
		print "tracepoint $name ", join(',', map { spell(passed($_->{type_id}), '', 0) } @arguments), "\n";
	}
	if ($kind eq 'func') {
		print "function $t->{name} ", spell($t->{type_id}, $t->{name}, !$for_diff), "\n";
	} elsif ($kind eq 'typedef') {
		print join(' ', $kind, $t->{name}, size($id), spell($t->{type_id}, '', 0), sort { $a cmp $b } unnamed($t->{type_id}, '', 0)), "\n";
	} elsif ($kind =~ /^(struct|union)$/ || ($kind eq 'enum' && @{ $t->{items} })) {
		print join(' ', $kind, $t->{name}, size($id), sort { $a cmp $b } inside($t, '', 0)), "\n";
	}
}
