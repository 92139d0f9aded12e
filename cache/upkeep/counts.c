// SPDX-License-Identifier: MIT
#include "cache/upkeep/counts.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#include "cache/base/cleanup.h"
#include "cache/upkeep/notebook.h"

#define REASON_NOTE "reason"
#define SINCE_NOTE "since"
#define REASON_SIZE sizeof(((struct counts *)0)->last_reason)

static const char *const count_notes[OUTCOME_COUNT] = { "hits", "misses", "bypassed", "list-hits",
							"list-misses" };

static void add(const struct notebook *notebook, enum outcome outcome)
{
	notebook_write(notebook, SINCE_NOTE, O_EXCL, "", 0);
	notebook_write(notebook, count_notes[outcome], O_APPEND, ".", 1);
}

void counts_add_start(const struct stores *stores, bool hit)
{
	cleanup(notebook_close) struct notebook notebook = notebook_open(stores);

	add(&notebook, hit ? OUTCOME_HIT : OUTCOME_MISS);
}

void counts_add_list(const struct stores *stores, bool hit)
{
	cleanup(notebook_close) struct notebook notebook = notebook_open(stores);

	add(&notebook, hit ? OUTCOME_LIST_HIT : OUTCOME_LIST_MISS);
}

void counts_add_bypass(const struct stores *stores, const char *reason)
{
	cleanup(notebook_close) struct notebook notebook = notebook_open(stores);
	char padded[REASON_SIZE] = "";

	add(&notebook, OUTCOME_BYPASSED);
	/* One write of a fixed size, so that two writers never leave a mixture. */
	snprintf(padded, sizeof(padded), "%s", reason);
	notebook_write(&notebook, REASON_NOTE, 0, padded, sizeof(padded));
}

static void add_size(void *count, int fd, const struct stat *st)
{
	*(uint64_t *)count += st->st_size;
}

static void keep_earliest(void *arg, int fd, const struct stat *st)
{
	time_t *since = arg;

	if (!*since || st->st_mtime < *since)
		*since = st->st_mtime;
}

static void keep_latest_reason(void *arg, int fd, const struct stat *st)
{
	char reason[REASON_SIZE] = "";
	struct counts *counts = arg;

	if (st->st_mtime < counts->last_reason_time || read(fd, reason, sizeof(reason) - 1) <= 0)
		return;
	memcpy(counts->last_reason, reason, sizeof(reason));
	counts->last_reason_time = st->st_mtime;
}

void counts_read(const struct stores *stores, struct counts *out)
{
	*out = (struct counts){ 0 };
	for (int outcome = 0; outcome < OUTCOME_COUNT; outcome++)
		notebook_visit(stores, count_notes[outcome], add_size, &out->starts[outcome]);
	notebook_visit(stores, SINCE_NOTE, keep_earliest, &out->since);
	notebook_visit(stores, REASON_NOTE, keep_latest_reason, out);
}
