// SPDX-License-Identifier: MIT
#include "libdtrace/adapter/stub.h"

#include <elf.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>

#include "cache/base/bytes.h"
#include "cache/base/file.h"

#define STUB_MAGIC "dtrace-cache stub"
#define NAME_PREFIX "/dev/null/dtrace-cache/"
#define SECTION_NAMES "\0.ctf\0.shstrtab"

struct stub_section {
	char magic[24];
	uint64_t serial;
};

struct stub_file {
	Elf64_Ehdr header;
	Elf64_Shdr sections[3];
	struct stub_section ctf;
	char names[sizeof(SECTION_NAMES)];
};

int stub_open(uint64_t serial)
{
	const struct stub_file file = {
		.header = {
			.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, HOST_IS_BIG_ENDIAN ? ELFDATA2MSB : ELFDATA2LSB, EV_CURRENT },
			.e_type = ET_REL,
			.e_version = EV_CURRENT,
			.e_shoff = offsetof(struct stub_file, sections),
			.e_ehsize = sizeof(Elf64_Ehdr),
			.e_shentsize = sizeof(Elf64_Shdr),
			.e_shnum = ARRAY_SIZE(file.sections),
			.e_shstrndx = 2,
		},
		.sections[1] = { .sh_name = 1, .sh_type = SHT_PROGBITS, .sh_offset = offsetof(struct stub_file, ctf), .sh_size = sizeof(file.ctf) },
		.sections[2] = { .sh_name = 1 + sizeof(".ctf"), .sh_type = SHT_STRTAB, .sh_offset = offsetof(struct stub_file, names), .sh_size = sizeof(file.names) },
		.ctf = { STUB_MAGIC, serial },
		.names = SECTION_NAMES,
	};
	auto_close int fd = memfd_create("dtrace-cache", MFD_CLOEXEC);

	if (fd < 0 || file_write(fd, &(struct iovec){ (void *)&file, sizeof(file) }, 1) ||
	    lseek(fd, 0, SEEK_SET))
		return -1;
	return take_fd(fd);
}

const char *stub_name(uint64_t serial, char out[STUB_NAME_SIZE])
{
	snprintf(out, STUB_NAME_SIZE, NAME_PREFIX "%" PRIu64, serial);
	return out;
}

bool stub_parse_name(const char *name, uint64_t *serial)
{
	if (strncmp(name, NAME_PREFIX, strlen(NAME_PREFIX)) != 0)
		return false;
	*serial = strtoull(name + strlen(NAME_PREFIX), NULL, 10);
	return true;
}

bool stub_recognize(const void *section, size_t size, uint64_t *serial)
{
	struct stub_section found;

	if (size != sizeof(found) || memcmp(section, STUB_MAGIC, sizeof(STUB_MAGIC)) != 0)
		return false;
	memcpy(&found, section, size);
	*serial = found.serial;
	return true;
}
