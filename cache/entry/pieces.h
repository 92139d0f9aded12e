/* SPDX-License-Identifier: MIT */
/*
 * Pieces of the kernel's list of traceable functions, and the file that holds them.
 *
 * A piece is the lines of vmlinux, or of one build of one module, without the " [module]" that the
 * kernel appends to each. It has names and no addresses, so it is the same on every boot.
 *
 *	the kernel's list      the piece "vmlinux"    the piece "xfs"
 *	vfs_read               vfs_read
 *	xfs_readsb [xfs]                              xfs_readsb
 *
 * docs/format.md specifies the file. The header starts as checksum.h draws it, and a record is a
 * struct piece_id with the size of the lines:
 *
 *	| header | record | "vfs_read\n..." | record | "xfs_readsb\n..." | ...
 *
 * Pieces are not kept in the entry, but in a file that is named by the build-id alone. So they also
 * serve a kernel that has no entry, and are found without hashing the BTF.
 */
#pragma once

#include "cache/base/vector.h"
#include "cache/entry/name.h"
#include "cache/source/object.h"

/*
 * Tells one build of a module from another. For vmlinux only the name is set, since a file of
 * pieces belongs to one kernel.
 */
struct piece_id {
	char name[MODULE_NAME_SIZE];
	struct build_id build_id;
	uint64_t symbols; /* the hash of the names of the module's functions */
};

extern const struct piece_id vmlinux_piece_id;

struct piece {
	struct piece_id id;
	const uint8_t *lines; /* each ends in a newline */
	size_t size;
};

/* Pieces of one kernel, at most one for each name. A zeroed set is empty. */
struct pieces {
	struct build_id kernel;
	char release[RELEASE_SIZE];  /* empty if unknown */
	VECTOR(struct piece) list;   /* in order of name */
	VECTOR(struct blob) buffers; /* that hold the lines, unless those are borrowed */
};

void pieces_free(struct pieces *pieces);

/*
 * Both replace any piece of the same name, and return 0 or -ENOMEM. pieces_add() takes over @lines.
 * pieces_borrow() only points to the lines of @piece, which must outlive @pieces.
 */
int pieces_add(struct pieces *pieces, const struct piece_id *id, struct blob *lines);
int pieces_borrow(struct pieces *pieces, const struct piece *piece);

void pieces_remove(struct pieces *pieces, const char *name);

/* Both return NULL if there is none. */
const struct piece *pieces_find(const struct pieces *pieces, const struct piece_id *id);
const struct piece *pieces_find_name(const struct pieces *pieces, const char *name);

bool piece_id_equal(const struct piece_id *a, const struct piece_id *b);
bool piece_lines_equal(const struct piece *a, const struct piece *b);

/* Gives the bytes of the file and their checksum. Returns 0 or -ENOMEM. */
int pieces_encode(const struct pieces *pieces, struct blob *out, struct hash *checksum);

/*
 * Both check the whole file and fill the zeroed @out, which must be freed even after a failure.
 * Unless @name is NULL, the file must have its build-id. pieces_decode() takes over @bytes.
 */
int pieces_decode(struct blob *bytes, const char *path, const struct file_name *name,
		  struct pieces *out, struct error *err);
int pieces_read(int fd, const char *path, const struct file_name *name, struct pieces *out,
		struct error *err);

/* True if the file at @path starts as a file of pieces does, or has the name of one. */
bool pieces_are_at(const char *path);
