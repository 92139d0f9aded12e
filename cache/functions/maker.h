/* SPDX-License-Identifier: MIT */
/*
 * Makes the pieces of modules' files. A file that cannot be read or understood gets none, and the
 * log says why. Threads may share a maker.
 */
#pragma once

#include <pthread.h>

#include "cache/base/log.h"
#include "cache/entry/pieces.h"
#include "cache/source/modules.h"

struct piece_maker {
	/* Pass this to code that reads modules for their BTF, so that none is unpacked twice. */
	struct object_visitor visitor;
	const struct log *log;

	pthread_mutex_t mutex; /* over all below */
	struct pieces pieces;
	bool out_of_memory;
};

void piece_maker_init(struct piece_maker *maker, const struct log *log);
void piece_maker_free(struct piece_maker *maker);

/* @reader unpacks compressed files, and may be NULL. */
void piece_maker_read(struct piece_maker *maker, const char *path, object_reader *reader);
void piece_maker_read_all(struct piece_maker *maker, const module_list *files,
			  object_reader *reader, unsigned int threads);

bool piece_maker_has(struct piece_maker *maker, const struct piece_id *id);
