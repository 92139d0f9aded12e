/* SPDX-License-Identifier: MIT */
/*
 * One kernel, opened for questions. A unit is vmlinux or one module: "xfs", with its file and its
 * BTF. Modules are listed and read only when a question needs them. Nothing is converted, and what
 * the stores hold changes nothing but the time.
 *
 * Types come from BTF alone. CTF has no functions, per-CPU variables or wide enumerators, and a
 * stored module may be another build than the file that was asked about.
 */
#pragma once

#include "cache/base/log.h"
#include "cache/source/loader.h"
#include "cache/source/source.h"
#include "tools/kernel/index.h"

struct browser_settings {
	const struct stores *stores; /* for the index */
	uint64_t max_store_size;
	const struct log *log;
	unsigned int threads;
	void (*progress)(size_t done, size_t total); /* optional; called one at a time */
	bool skips_modules;

	/* Where the modules are, unless the source knows: a tree, or an installed release. */
	const char *tree, *root, *release;
};

struct unit {
	const char *name, *path;
	struct btf_reader btf; /* its types are NULL while it is not read */
	struct blob symbols;   /* see symbol_table.h; a module's come with its file's BTF */
	int error;	       /* why it cannot be read, once that has been tried */
	char *why;

	const struct index_record *record; /* if the index knows its file */
	struct index_record *new_record;   /* the same, if the browser has made it */
	uint64_t fingerprint;		   /* from index_record_match(), for the last match */
	const struct unit *matched; /* NULL, itself, or a duplicate that is read in its place */
};

struct browser;

/* What gives the modules' BTF, where there are no files to read it from. */
struct placeholder {
	void *state;
	int (*read)(const struct browser *browser, const char *module, struct blob *out,
		    struct error *err);
	void (*close)(void *state);
};

/* The symbols of a module of the running kernel, which need not have BTF. */
struct loaded_table {
	char module[MODULE_NAME_SIZE];
	struct blob symbols;
};

struct browser {
	struct browser_settings settings;
	struct source source;
	struct placeholder placeholder;
	struct loader loader;
	struct parsed_btf checked; /* vmlinux, without libbpf; once it has modules to check */
	struct unit vmlinux;
	VECTOR(struct unit) modules; /* in order of name, after browser_list() */
	struct index index;
	bool is_listed, has_loaded_index;

	/* For untyped.h. Once the browser is open, its user may set where its symbols come from. */
	struct {
		const char *(*get)(void *state); /* the text of /proc/kallsyms, or NULL */
		void *state;
	} symbol_lines;
	VECTOR(struct loaded_table) loaded;
	struct btf_reader no_types; /* the empty BTF of a module's untyped symbols */
};

/* A browser is to be closed whether or not it could be opened. A zeroed one may be closed too. */
void browser_init(struct browser *browser, const struct browser_settings *settings);

/* Takes the loaded @source. */
int browser_open(struct browser *browser, struct source *source, struct error *err);
void browser_close(struct browser *browser);

int browser_list(struct browser *browser, struct error *err);

/* Reads the one unit @name. Dashes and underscores are the same. An unknown one is -ENOENT. */
int browser_find_unit(struct browser *browser, const char *name, const struct unit **out,
		      struct error *err);

/*
 * Which modules a question needs: those in which every query finds a name. For
 * `find 'xfs_*' --member lock`, one query is for the symbol's name and one for the member's.
 */
struct module_match {
	struct query queries[3]; /* those without lists do not count */
	bool skips_duplicates;	 /* modules with the same definitions for the first query are read
				    once */
	const char *module_pattern; /* an optional glob */
};

/*
 * Reads and marks those modules, and perhaps others. One whose BTF is bad is logged and left out.
 * One that cannot be read just now is a failure, since it may hold the answer.
 */
int browser_match_modules(struct browser *browser, const struct module_match *match,
			  struct error *err);

/* Like symbols_visit(), for each module of the last match. */
int browser_visit_matched(const struct browser *browser, unsigned int kinds, symbol_visitor *visit,
			  void *arg);

static inline int unit_visit(const struct unit *unit, unsigned int kinds, symbol_visitor *visit,
			     void *arg)
{
	return symbols_visit(&unit->btf, unit->name, kinds, visit, arg);
}

/* False if there is no module, or if none has turned out to have BTF. */
bool browser_has_module_types(const struct browser *browser);

/*
 * What was not searched, to add to the message of a miss: " (no module was searched: ...)"; or "".
 */
const char *browser_what_was_skipped(const struct browser *browser, unsigned int kinds);
