// SPDX-License-Identifier: MIT
/* A baseline: only_parse BTF has libbpf parse the file, and does nothing else. */
#include <bpf/btf.h>

int main(int argc, char **argv)
{
	return argc != 2 || !btf__parse_raw(argv[1]);
}
