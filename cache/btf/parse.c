// SPDX-License-Identifier: MIT
#include "cache/btf/parse.h"

#include <bpf/btf.h>
#include <bpf/libbpf_version.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>

#include "cache/base/bytes.h"
#include "cache/base/file.h"
#include "cache/btf/simplify.h"

#define LIBBPF_AT_LEAST(minor) (LIBBPF_MAJOR_VERSION * 100 + LIBBPF_MINOR_VERSION >= 100 + (minor))

#if LIBBPF_AT_LEAST(4)
static struct btf *new_split(const void *data, size_t size, struct btf *base, const char *file)
{
	return btf__new_split(data, size, base);
}
#else
static struct btf *parse_through(int fd, const char *path, const struct iovec *bytes,
				 struct btf *base)
{
	return fd < 0 || file_write(fd, bytes, 1) ? NULL : btf__parse_raw_split(path, base);
}

static struct btf *parse_copy(const void *data, size_t size, struct btf *base)
{
	struct iovec bytes = { (void *)data, size };
	auto_close int fd = memfd_create("btf", MFD_CLOEXEC);
	char path[PATH_MAX];
	struct btf *btf;

	snprintf(path, sizeof(path), "/proc/thread-self/fd/%d", fd);
	if (fd >= 0 && access(path, F_OK) == 0)
		return parse_through(fd, path, &bytes, base);

	/* A packager's build root may have no /proc. */
	close_descriptor(&fd);
	snprintf(path, sizeof(path), "%s/dtrace-cache.XXXXXX", secure_getenv("TMPDIR") ?: "/tmp");
	fd = mkostemp(path, O_CLOEXEC);
	btf = parse_through(fd, path, &bytes, base);
	if (fd >= 0)
		unlink(path);
	return btf;
}

/* libbpf before 1.4 declares btf__new_split() but lacks it: split BTF must come from a file. */
static struct btf *new_split(const void *data, size_t size, struct btf *base, const char *file)
{
	struct btf *btf = parse_copy(data, size, base);
	const void *found;
	uint32_t found_size;

	if (btf || errno == EINVAL || errno == ENOMEM)
		return btf;
	/* A limit on file size forbids the copy. The original will do if it has not changed. */
	btf = btf__parse_split(file, base);
	found = btf ? btf__raw_data(btf, &found_size) : NULL;
	if (found && found_size == size && memcmp(found, data, size) == 0)
		return btf;
	btf__free(btf);
	errno = EIO;
	return NULL;
}
#endif

static int load_with_libbpf(const struct blob *raw, const struct parsed_btf *base, const char *file,
			    struct parsed_btf *out, struct error *err)
{
	auto_blob struct blob simple = { 0 };
	int ret;

	if (btf_needs_simplifying(out)) {
		if (btf_simplify(raw->data, out, &simple))
			return fail_memory(err, file);
		raw = &simple;
	}
	if (base)
		out->btf = new_split(raw->data, raw->size, base->btf, file);
	else
		out->btf = btf__new(raw->data, raw->size);
	if (out->btf)
		return 0;

	ret = fail_errno(err, "%s: libbpf cannot read the BTF", file);
	if (ret == -EINVAL)
		return -ERR_MALFORMED;
	if (ret == -ENOTSUP)
		return -ERR_UNSUPPORTED;
	return ret;
}

static int parse(const struct blob *raw, const struct parsed_btf *base, const char *file,
		 struct parsed_btf *out, struct error *err)
{
	int ret = btf_check(raw->data, raw->size, base, file, out, err);

	if (ret)
		return ret;
	ret = load_with_libbpf(raw, base, file, out, err);
	if (ret) {
		parsed_btf_free(out);
		return ret;
	}
	/* @raw need not outlive libbpf's copy. */
	out->strings = btf__name_by_offset(out->btf, 0);
	btf__set_pointer_size(out->btf, out->pointer_size);
	return 0;
}

/* Adds without a branch: kinds come in no order, so the processor would often mispredict one. */
static int list_data_ids(struct parsed_btf *parsed, const char *file, struct error *err)
{
	uint32_t *next = malloc((parsed->end_id - parsed->first_id + 1ul) * sizeof(*next));

	if (!next) {
		parsed_btf_free(parsed);
		return fail_memory(err, file);
	}
	parsed->data_ids = next;
	for (uint32_t id = parsed->first_id; id < parsed->end_id; id++) {
		uint32_t kind = parsed_kind(parsed, id);

		*next = id;
		next += (kind != BTF_KIND_FUNC) & (kind != BTF_KIND_FUNC_PROTO) &
			(kind <= BTF_LAST_KNOWN_KIND);
	}
	*next = 0;
	return 0;
}

int btf_parse_vmlinux(const struct blob *raw, const char *file, struct parsed_btf *out,
		      struct error *err)
{
	int ret = parse(raw, NULL, file, out, err);

	if (ret)
		return ret;
	return list_data_ids(out, file, err);
}

#if LIBBPF_AT_LEAST(5)
int btf_relocate(struct blob *raw, const struct blob *distilled, const struct parsed_btf *base,
		 const char *file, struct error *err)
{
	cleanup(parsed_btf_free) struct parsed_btf own_base = { 0 }, module = { 0 };
	int ret = parse(distilled, NULL, file, &own_base, err);
	const void *bytes;
	uint32_t size;

	if (ret)
		return ret;
	ret = parse(raw, &own_base, file, &module, err);
	if (ret)
		return ret;
	ret = btf__relocate(module.btf, base->btf);
	if (ret && ret != -ENOMEM)
		return fail(
			err, ERR_MALFORMED,
			"%s: its .BTF.base does not fit this vmlinux, so libbpf cannot relocate it",
			file);
	bytes = ret ? NULL : btf__raw_data(module.btf, &size);
	blob_free(raw);
	return !bytes || blob_append(raw, bytes, size) ? fail_memory(err, file) : 0;
}
#else
int btf_relocate(struct blob *raw, const struct blob *distilled, const struct parsed_btf *base,
		 const char *file, struct error *err)
{
	return fail(
		err, ERR_UNSUPPORTED,
		"%s: libbpf 1.5 is needed to relocate its BTF; it is converted once it is loaded",
		file);
}
#endif

int btf_parse_module(const struct blob *raw, const struct parsed_btf *base, const char *file,
		     struct parsed_btf *out, struct error *err)
{
	int ret = parse(raw, base, file, out, err);

	if (ret)
		return ret;
	out->has_partial_ints |= base->has_partial_ints;
	return list_data_ids(out, file, err);
}

void parsed_btf_free(struct parsed_btf *parsed)
{
	btf__free(take_ptr(parsed->btf));
	free(take_ptr(parsed->kinds));
	free(take_ptr(parsed->data_ids));
}
