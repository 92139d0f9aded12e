/* SPDX-License-Identifier: MIT */
/* Small kernels, made with libbpf's own builder. Anything that goes wrong ends the program. */
#pragma once

#include <bpf/btf.h>
#include <stddef.h>
#include <stdint.h>

#define must(condition) ((condition) ? (void)0 : must_failed(#condition, __FILE__, __LINE__))
_Noreturn void must_failed(const char *condition, const char *file, int line);

enum {
	SAMPLE_INT = 1,
	SAMPLE_LONG,
	SAMPLE_CHAR,
	SAMPLE_TASK_POINTER,
	SAMPLE_TASK
};

/* Only int, long and char. */
struct btf *sample_base(void);

/*
 * struct task { int pid; struct task *next; char comm[COMM_SIZE]; }, of 16 + @comm_size bytes;
 * struct adapter of 4 bytes; a forward struct opaque; pid_t; a 1-byte enum hint; long ticks; and
 * the functions schedule and probe.
 */
struct btf *sample_vmlinux(unsigned int comm_size);

/*
 * struct NAME_state { struct task *owner; char data[DATA_SIZE]; }, of 8 + @data_size bytes; its own
 * struct adapter of 8 bytes; struct opaque of 4; int NAME_count; and the function probe.
 */
struct btf *sample_module(struct btf *vmlinux, const char *name, unsigned int data_size);

/* Adds about ten records for each of @count structs, mixed as a kernel's are. */
void sample_add_bulk(struct btf *btf, const char *prefix, unsigned int count);

/* Returns the new struct's id. A NULL @member adds none. */
int sample_add_struct(struct btf *btf, const char *name, unsigned int size, const char *member,
		      int type);

void write_file(const char *path, const void *data, size_t size);
void write_btf(const char *path, const struct btf *btf);

/* Both write into the directory @dir, which is made if it is missing. */
void write_vmlinux(const char *dir, unsigned int comm_size);
void write_module(const char *dir, const char *name, unsigned int data_size);
