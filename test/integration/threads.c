// SPDX-License-Identifier: MIT
/*
 * threads LOOKUPS: a service with a libdtrace handle for each of eight threads. Each asks libctf
 * about the dictionary that its own handle gave it, and takes no lock. Prints the KiB in use.
 */
#include <dtrace.h>
#include <pthread.h>

#include "test/bench/measure.h"

#define HANDLES 8

static const char *const type_names[] = { "struct task_struct", "struct sock", "struct sk_buff *",
					  "struct inode", "struct bio *" };
#define TYPES (sizeof(type_names) / sizeof(*type_names))

struct worker {
	pthread_t thread;
	dtrace_hdl_t *dtrace;
	dtrace_typeinfo_t types[TYPES];
	unsigned long lookups;
};

static void *call_libctf(void *arg)
{
	const struct worker *worker = arg;

	for (unsigned long i = 0; i < worker->lookups; i++) {
		const dtrace_typeinfo_t *type = &worker->types[i % TYPES];
		dtrace_typeinfo_t again;

		if (ctf_lookup_by_name(type->dtt_ctfp, type_names[i % TYPES]) != type->dtt_type ||
		    ctf_type_size(type->dtt_ctfp, type->dtt_type) <= 0 ||
		    ctf_lookup_by_name(type->dtt_ctfp, "struct nowhere") != CTF_ERR ||
		    dtrace_lookup_by_type(worker->dtrace, "vmlinux", type_names[i % TYPES],
					  &again) ||
		    again.dtt_type != type->dtt_type) {
			fprintf(stderr, "a wrong answer for %s\n", type_names[i % TYPES]);
			_exit(1);
		}
	}
	return NULL;
}

static dtrace_hdl_t *open_handle(void)
{
	int error;
	dtrace_hdl_t *dtrace = dtrace_open(DTRACE_VERSION, 0, &error);

	if (!dtrace)
		exit(1);
	dtrace_setoptenv(dtrace, NULL);
	if (dtrace_init(dtrace) ||
	    !dtrace_program_strcompile(dtrace, "BEGIN { trace(curthread->pid); }",
				       DTRACE_PROBESPEC_NAME, 0, 0, NULL))
		exit(1);
	return dtrace;
}

/* The handles are opened in turn: compiling on two threads crashes DTrace, with or without us. */
int main(int argc, char **argv)
{
	const unsigned long lookups = argc > 1 ? strtoul(argv[1], NULL, 10) : 0;
	struct worker workers[HANDLES];

	for (struct worker *each = workers; each < workers + HANDLES; each++) {
		*each = (struct worker){ .dtrace = open_handle(), .lookups = lookups };
		for (size_t i = 0; i < TYPES; i++) {
			if (dtrace_lookup_by_type(each->dtrace, "vmlinux", type_names[i],
						  &each->types[i]))
				exit(1);
		}
	}
	for (struct worker *each = workers; each < workers + HANDLES; each++) {
		if (pthread_create(&each->thread, NULL, call_libctf, each))
			exit(1);
	}
	for (struct worker *each = workers; each < workers + HANDLES; each++)
		pthread_join(each->thread, NULL);
	printf("%.0f\n", resident_kib());
	fflush(stdout);
	_exit(0);
}
