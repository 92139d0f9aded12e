// SPDX-License-Identifier: MIT
#include "cache/functions/missing.h"

#include <fnmatch.h>
#include <stdatomic.h>
#include <sys/stat.h>

#include "cache/base/limits.h"
#include "cache/base/parallel.h"
#include "cache/functions/join.h"
#include "cache/source/modules_dep.h"

struct job {
	const struct piece_id *id;
	char *path; /* of the module's file */
	off_t size;
};

struct work {
	const struct missing_request *request;
	struct piece_maker *maker;
	object_reader *reader;
	VECTOR(struct job) jobs;
	_Atomic(const struct job *) failed;

	bool reads_vmlinux;
	struct blob *text;
	int read_status;
	struct error *read_error;
};

static void work_free(struct work *work)
{
	for_each(job, &work->jobs)
		free(job->path);
	vector_free(&work->jobs);
}

static int largest_first(const void *left, const void *right)
{
	const struct job *a = left, *b = right;

	return (a->size < b->size) - (a->size > b->size);
}

static int find_files(struct work *work, struct error *err)
{
	cleanup(modules_dep_close) struct modules_dep dep = { 0 };
	char tree[PATH_MAX];
	int ret = modules_dep_open(&dep, modules_running_tree(tree), MODULES_DEP, err);

	if (ret)
		return ret;
	for_each(job, &work->jobs) {
		char path[PATH_MAX];
		struct stat st;

		if (!modules_dep_find(&dep, job->id->name, path))
			return fail(err, ENOENT, "the module %s is not installed", job->id->name);
		if (stat(path, &st))
			return fail_errno(err, "%s", path);
		if (st.st_size > LIMIT_UNPACKED_IN_TRACE && fnmatch("*.ko", path, 0) != 0)
			return fail(err, ERR_LIMIT, "%s: too large to unpack now", path);
		job->size = st.st_size;
		job->path = strdup(path);
		if (!job->path)
			return fail_memory(err, path);
	}
	vector_sort(&work->jobs, largest_first);
	return 0;
}

static void run_job(struct work *work, const struct job *job)
{
	if (work->failed)
		return;
	piece_maker_read(work->maker, job->path, work->reader);
	if (!piece_maker_has(work->maker, job->id))
		work->failed = job;
}

/* The kernel's list comes first, as it is needed whatever becomes of the rest. */
static void run_one(void *arg, size_t i)
{
	struct work *work = arg;

	if (i == 0 && work->reads_vmlinux)
		work->read_status =
			kernel_list_read_vmlinux(work->request->list, work->text, work->read_error);
	else
		run_job(work, &work->jobs.items[i - work->reads_vmlinux]);
}

int missing_pieces_make(const struct missing_request *request, struct piece_maker *maker,
			struct blob *text, struct error *err)
{
	cleanup(work_free) struct work work = {
		.request = request,
		.maker = maker,
		.reads_vmlinux = !pieces_find(request->found, &vmlinux_piece_id),
		.text = text,
		.read_error = err,
	};
	const struct job *failed;

	for_each(module, &request->state->modules) {
		if (!pieces_find(request->found, &module->id) &&
		    vector_push(&work.jobs, (struct job){ .id = &module->id }))
			return fail_memory(err, module->id.name);
	}
	if (work.jobs.count) {
		int ret;

		/* The kernel prints small modules faster than we unpack them. */
		if (!stores_find_writable(&request->context->stores, err))
			return fail(err, EROFS, "no module's piece could be kept: %s", err->text);
		ret = find_files(&work, err);
		if (ret)
			return ret;
		work.reader = request->get_reader();
	}
	parallel_for(work.jobs.count + work.reads_vmlinux, request->context->threads, run_one,
		     &work);

	if (work.read_status)
		return work.read_status;
	failed = work.failed;
	if (failed)
		return fail(err, ERR_MISMATCH,
			    "%s: gives no piece for the build of %s that is loaded", failed->path,
			    failed->id->name);
	return work.reads_vmlinux ? pieces_add_vmlinux(&maker->pieces, text, err) : 0;
}
