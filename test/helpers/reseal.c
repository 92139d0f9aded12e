// SPDX-License-Identifier: MIT
/* reseal FILE FROM TO AT: puts the XXH3-128 of the bytes between two offsets at a third. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xxhash.h>

int main(int argc, char **argv)
{
	const int fd = argc == 5 ? open(argv[1], O_RDWR) : -1;
	char *bytes = mmap(NULL, lseek(fd, 0, SEEK_END), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	size_t from, to, at;

	if (bytes == MAP_FAILED)
		return 2;
	from = strtoul(argv[2], NULL, 10);
	to = strtoul(argv[3], NULL, 10);
	at = strtoul(argv[4], NULL, 10);
	XXH128_canonicalFromHash((void *)(bytes + at), XXH3_128bits(bytes + from, to - from));
	return 0;
}
