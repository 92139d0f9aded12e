/* SPDX-License-Identifier: MIT */
/*
 * One kernel's types, opened for questions: vmlinux and its modules, each a unit that is read when
 * a question first needs it.
 *
 * A unit can be read in two ways. Its exact form is the BTF of its file, used only once the
 * converter has accepted those very bytes. Its stored form comes from an entry, and spares
 * unpacking the file; it stands for the file only while that has not changed since. A browser on
 * an entry alone has only stored forms.
 */
#pragma once

#include "cache/btf/reader.h"
#include "cache/entry/set.h"
#include "cache/source/loader.h"
#include "cache/source/source.h"
#include "cache/update/context.h"

struct unit {
	const char *name;
	const char *path; /* NULL in a browser on an entry */
	struct btf_reader exact, stored;
	struct hash btf_hash; /* of the exact form */
	int error;	      /* why it has no exact form, once that has been tried */
	char *why;
};

struct browser {
	const struct context *context;
	struct source source; /* not loaded in a browser on an entry */
	struct loader loader;
	struct entry_set set;
	struct unit vmlinux;
	VECTOR(struct unit) modules; /* in order of name, after browser_list() */
	bool listed;
};

/*
 * Both fill a zeroed browser, which is to be closed in any case. The first takes the loaded
 * @source.
 */
int browser_open(struct browser *browser, const struct context *context, struct source *source,
		 struct error *err);

/*
 * The add-ons that lie beside the entry count too. If @path is an add-on, its entry must lie there.
 */
int browser_open_entry(struct browser *browser, const struct context *context, const char *path,
		       struct error *err);
void browser_close(struct browser *browser);

static inline bool browser_is_exact(const struct browser *browser)
{
	return browser->source.vmlinux.loaded;
}

/* The best form that has been read so far, or NULL. */
const struct btf_reader *unit_reader(const struct unit *unit);

/* Has the browser know of no modules. Call it before any question. */
void browser_skip_modules(struct browser *browser);

int browser_list(struct browser *browser, struct error *err);

/* Dashes and underscores are the same. Reads the unit's best form. */
int browser_find_unit(struct browser *browser, const char *name, struct unit **out,
		      struct error *err);

/* Reads the best form of one unit. */
int browser_read(struct browser *browser, struct unit *unit, struct error *err);

/*
 * Ways to read the modules, from the cheapest up. A module that has no usable BTF is logged and
 * stays unread. With @mentioning, stored forms that lack that string stay unread too.
 */
int browser_read_stored(struct browser *browser, const char *mentioning, struct error *err);
int browser_read_types(struct browser *browser, const char *mentioning, struct error *err);
int browser_read_everything(struct browser *browser, struct error *err);

/* Reads the files of the modules that @choose is true of. The browser must be exact. */
int browser_read_chosen(struct browser *browser, bool (*choose)(const struct unit *unit, void *arg),
			void *arg, struct error *err);
