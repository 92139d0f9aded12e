// SPDX-License-Identifier: MIT
/* A baseline: only_open BTF ENTRY hashes the BTF, has libctf open the archive, and no more. */
#include <ctf-api.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cache/entry/format.h"
#include "cache/source/hash.h"

/* Before Linux 6.16 the kernel's BTF cannot be mapped. */
static const uint8_t *load(const char *path, size_t *size)
{
	int fd = open(path, O_RDONLY);
	struct stat st;
	uint8_t *data;

	if (fd < 0 || fstat(fd, &st))
		exit(1);
	*size = st.st_size;
	data = mmap(NULL, *size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (data != MAP_FAILED)
		return data;
	data = calloc(1, *size);
	for (ssize_t at = 0, got; at < st.st_size; at += got) {
		got = read(fd, data + at, *size - at);
		if (got <= 0)
			exit(1);
	}
	return data;
}

int main(int argc, char **argv)
{
	const Elf64_Shdr *section;
	const uint8_t *data;
	ctf_archive_t *archive;
	size_t size;

	if (argc != 3)
		return 2;
	data = load(argv[1], &size);
	hash_bytes(data, size);

	data = load(argv[2], &size);
	section = &((const struct elf_prefix *)data)->sections[SECTION_CTF];
	archive = ctf_arc_bufopen(&(ctf_sect_t){ ".ctf", data + le64toh(section->sh_offset),
						 le64toh(section->sh_size), 1 },
				  NULL, NULL, NULL);
	return !archive || !ctf_dict_open(archive, "shared_ctf", NULL);
}
