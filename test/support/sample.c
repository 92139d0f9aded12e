// SPDX-License-Identifier: MIT
#include "test/support/sample.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void must_failed(const char *condition, const char *file, int line)
{
	fprintf(stderr, "%s:%d: does not hold: %s (errno: %s)\n", file, line, condition,
		strerror(errno));
	abort();
}

struct btf *sample_base(void)
{
	struct btf *btf = btf__new_empty();

	must(btf);
	must(btf__add_int(btf, "int", 4, BTF_INT_SIGNED) == SAMPLE_INT);
	must(btf__add_int(btf, "long", 8, BTF_INT_SIGNED) == SAMPLE_LONG);
	must(btf__add_int(btf, "char", 1, 0) == SAMPLE_CHAR);
	return btf;
}

int sample_add_struct(struct btf *btf, const char *name, unsigned int size, const char *member,
		      int type)
{
	int id = btf__add_struct(btf, name, size);

	must(id > 0 && (!member || btf__add_field(btf, member, type, 0, 0) == 0));
	return id;
}

static void add_function(struct btf *btf, const char *name, int parameter)
{
	int prototype = btf__add_func_proto(btf, SAMPLE_INT);

	btf__add_func_param(btf, "subject", parameter);
	must(btf__add_func(btf, name, BTF_FUNC_GLOBAL, prototype) > 0);
}

struct btf *sample_vmlinux(unsigned int comm_size)
{
	struct btf *btf = sample_base();

	btf__add_ptr(btf, SAMPLE_TASK);
	must(sample_add_struct(btf, "task", 16 + comm_size, "pid", SAMPLE_INT) == SAMPLE_TASK);
	btf__add_field(btf, "next", SAMPLE_TASK_POINTER, 64, 0);
	btf__add_field(btf, "comm", SAMPLE_TASK + 1, 128, 0);
	btf__add_array(btf, SAMPLE_INT, SAMPLE_CHAR, comm_size);
	sample_add_struct(btf, "adapter", 4, "number", SAMPLE_INT);
	btf__add_fwd(btf, "opaque", BTF_FWD_STRUCT);
	btf__add_typedef(btf, "pid_t", SAMPLE_INT);
	btf__add_enum(btf, "hint", 1);
	btf__add_enum_value(btf, "HINT_SHORT", 2);
	btf__add_var(btf, "ticks", BTF_VAR_GLOBAL_ALLOCATED, SAMPLE_LONG);
	add_function(btf, "schedule", SAMPLE_TASK_POINTER);
	add_function(btf, "probe", SAMPLE_INT);
	return btf;
}

struct btf *sample_module(struct btf *vmlinux, const char *name, unsigned int data_size)
{
	struct btf *btf = btf__new_empty_split(vmlinux);
	char text[NAME_MAX];
	int data;

	must(btf);
	data = btf__add_array(btf, SAMPLE_INT, SAMPLE_CHAR, data_size);
	snprintf(text, sizeof(text), "%s_state", name);
	sample_add_struct(btf, text, 8 + data_size, "owner", SAMPLE_TASK_POINTER);
	btf__add_field(btf, "data", data, 64, 0);
	sample_add_struct(btf, "adapter", 8, "address", SAMPLE_LONG);
	sample_add_struct(btf, "opaque", 4, "secret", SAMPLE_INT);
	snprintf(text, sizeof(text), "%s_count", name);
	btf__add_var(btf, text, BTF_VAR_GLOBAL_ALLOCATED, SAMPLE_INT);
	add_function(btf, "probe", SAMPLE_LONG);
	return btf;
}

void sample_add_bulk(struct btf *btf, const char *prefix, unsigned int count)
{
	int pointer = SAMPLE_LONG;
	char name[NAME_MAX];

	for (unsigned int i = 0; i < count; i++) {
		int id;

		snprintf(name, sizeof(name), "%s_struct_%u", prefix, i);
		id = sample_add_struct(btf, name, 64, "previous", pointer);
		for (int member = 1; member < 8; member++) {
			snprintf(name, sizeof(name), "member_%d_%u", member, member % 2 ? i : 0);
			btf__add_field(btf, name, SAMPLE_LONG, 64 * member, member == 7 ? 3 : 0);
		}
		pointer = btf__add_ptr(btf, id);
		for (int function = 0; function < 4; function++) {
			snprintf(name, sizeof(name), "%s_function_%d_%u", prefix, function, i);
			add_function(btf, name, pointer);
		}
	}
}

/* A reader sees the old file or the new one, as in sysfs. */
void write_file(const char *path, const void *data, size_t size)
{
	char temporary[PATH_MAX];
	FILE *file;

	snprintf(temporary, sizeof(temporary), "%s.%d", path, getpid());
	file = fopen(temporary, "we");
	must(file && fwrite(data, 1, size, file) == size && fchmod(fileno(file), 0644) == 0 &&
	     fclose(file) == 0);
	must(rename(temporary, path) == 0);
}

void write_btf(const char *path, const struct btf *btf)
{
	uint32_t size;
	const void *data = btf__raw_data(btf, &size);

	must(data);
	write_file(path, data, size);
}

void write_vmlinux(const char *dir, unsigned int comm_size)
{
	struct btf *btf = sample_vmlinux(comm_size);
	char path[PATH_MAX];

	must(mkdir(dir, 0755) == 0 || errno == EEXIST);
	snprintf(path, sizeof(path), "%s/vmlinux", dir);
	write_btf(path, btf);
	btf__free(btf);
}

/* Every sample vmlinux has the same ids and strings, so a module fits them all. */
void write_module(const char *dir, const char *name, unsigned int data_size)
{
	struct btf *vmlinux = sample_vmlinux(16), *btf = sample_module(vmlinux, name, data_size);
	char path[PATH_MAX];

	must(mkdir(dir, 0755) == 0 || errno == EEXIST);
	snprintf(path, sizeof(path), "%s/%s", dir, name);
	write_btf(path, btf);
	btf__free(btf);
	btf__free(vmlinux);
}
