#!/usr/bin/perl
# pack-clauses.pl DIR FILE...: writes each distinct clause that `dtrace-cache type` has printed in the
# files into a script in DIR, and prints how many there are. It fails if a variable has two types.
use strict;
use warnings;

my $CLAUSES_IN_A_SCRIPT = 50;
my $dir = shift;
my (%seen, %types, @scripts);
my $text = do { local $/; join '', <> };
while ($text =~ /^((?:fbt|rawfbt|rawtp|sdt|syscall):.*\n)(\{\n(?: .*\n)*\}\n)/mg) {
	my ($probe, $body) = ($1, $2);
	next if $seen{$body}++;
	while ($body =~ /this->(\w+) = \((.*)\)arg\d;/g) {
		die "$1 is both $types{$1} and $2\n" if ($types{$1} //= $2) ne $2;
	}
	$scripts[ keys(%seen) / $CLAUSES_IN_A_SCRIPT ] .= $probe . $body;
}
for my $i (0 .. $#scripts) {
	open my $file, '>', "$dir/$i.d" or die "$dir/$i.d: $!";
	print $file $scripts[$i];
	close $file or die "$dir/$i.d: $!";
}
print scalar(keys %seen), "\n";
