// SPDX-License-Identifier: MIT
#include "cache/base/loadable.h"

#include <link.h>
#include <string.h>

#include "cache/base/file.h"

#define MAX_SEGMENTS 32

static int cut_short(const char *path, struct error *err)
{
	return fail(err, ERR_DAMAGED, "%s: damaged: it is cut short", path);
}

static int read_at(int fd, const char *path, uint64_t offset, void *out, size_t size,
		   struct error *err)
{
	const ssize_t got = TEMP_FAILURE_RETRY(pread(fd, out, size, (off_t)offset));

	if (got < 0)
		return fail_errno(err, "%s: cannot read", path);
	return (size_t)got == size ? 0 : cut_short(path, err);
}

/* The section headers are the last thing in a library, and only the first of them is all zeros. */
static int check_end(int fd, const char *path, const ElfW(Ehdr) * file, struct error *err)
{
	ElfW(Shdr) last;
	int ret;

	if (!file->e_shnum)
		return 0;
	ret = read_at(fd, path, file->e_shoff + (file->e_shnum - 1) * sizeof(last), &last,
		      sizeof(last), err);
	if (!ret && last.sh_type == SHT_NULL)
		return cut_short(path, err);
	return ret;
}

int loadable_check(const char *path, struct error *err)
{
	auto_close int fd = file_open(path, err);
	ElfW(Phdr) segments[MAX_SEGMENTS];
	uint64_t mapped_size = 0;
	ElfW(Ehdr) file;
	int ret;

	if (fd < 0)
		return fd;
	ret = read_at(fd, path, 0, &file, sizeof(file), err);
	if (ret)
		return ret;
	if (memcmp(file.e_ident, ELFMAG, SELFMAG) != 0 || file.e_phnum > MAX_SEGMENTS)
		return fail(err, ERR_DAMAGED, "%s: damaged: it is no library", path);
	ret = read_at(fd, path, file.e_phoff, segments, file.e_phnum * sizeof(*segments), err);
	if (ret)
		return ret;
	for (const ElfW(Phdr) *part = segments; part < segments + file.e_phnum; part++) {
		if (part->p_type == PT_LOAD)
			mapped_size = part->p_offset + part->p_filesz;
	}
	ret = file_check_readable(fd, path, 0, mapped_size, err);
	if (ret)
		return ret;
	return check_end(fd, path, &file, err);
}
