#!/usr/bin/perl
# pack-clauses.pl DIR FILE...: writes each distinct clause that `dtrace-cache type` has printed in the
# files into a script in DIR, and prints how many there are. A variable has one type in a script, so
# a clause goes into the first script whose variables agree with its own.
use strict;
use warnings;

my $MOST_VARIABLES = 40;
my $dir = shift;
my (%seen, @scripts);
my $text = do { local $/; join '', <> };
while ($text =~ /^((?:raw)?(?:fbt|tp):.*\n)(\{\n(?: .*\n)*\}\n)/mg) {
	my ($probe, $body) = ($1, $2);
	next if $seen{$body}++;
	my %types = $body =~ /this->(\w+) = \((.*)\)arg\d;/g;
	my ($script) = grep {
		my $known = $_->{types};
		keys %$known < $MOST_VARIABLES && !grep { ($known->{$_} // $types{$_}) ne $types{$_} } keys %types;
	} @scripts[(@scripts > 20 ? @scripts - 20 : 0) .. $#scripts];
	push @scripts, $script = { types => {} } unless $script;
	@{ $script->{types} }{ keys %types } = values %types;
	$script->{text} .= $probe . $body;
}
for my $i (0 .. $#scripts) {
	open my $file, '>', "$dir/$i.d" or die "$dir/$i.d: $!";
	print $file $scripts[$i]{text};
	close $file or die "$dir/$i.d: $!";
}
print scalar(keys %seen), "\n";
