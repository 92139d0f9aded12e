# Reads the output of `strace -f -y -k` for a start of DTrace, and prints the calls that it makes only
# with us. Each is its name, which call of that name it is, and how strace has shown it.
use strict;
use warnings;

my $OURS = qr/dtrace-cache/;
my $DTRACES = qr/libdtrace\.so|sbin\/dtrace/;
# Through these, DTrace's own opening and reading of files passes unchanged.
my $PASSES_ON = qr/\((open_file|open_stream|read_and_note|close_and_keep)\+/;

my %seen;
local $/;
for my $call (split /^(?! > )/m, <>) {
	my ($shown, @frames) = split /\n/, $call;
	$shown =~ s/^\d+ +//;
	my ($name) = $shown =~ /^(\w+)\(/ or next;
	my $nth = ++$seen{$name};
	my ($caller) = grep { /$OURS|$DTRACES/ } @frames;

	my $is_ours = $caller && $caller =~ $OURS && $caller !~ $PASSES_ON;

	# libdtrace itself reads the stub that we give it for its archive.
	print "$name $nth $shown\n" if $is_ours || $shown =~ /^\w+\([^"]*<\/memfd:dtrace-cache/;
}
