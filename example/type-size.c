// SPDX-License-Identifier: MIT
/*
 * Opens a session and prints the size of each type that it is given. The answers come from the CTF
 * that DTrace would get, so the demo, the tests and the benchmarks use it to look at the cache.
 */
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

#include "libdtrace/dtrace-cache.h"

static int usage(void)
{
	fputs("Usage: type-size [-v] [-b BTF] [-d STORE] [-m MODULE] TYPE...\n", stderr);
	return 2;
}

static void complain(const char *message)
{
	fprintf(stderr, "type-size: %s\n", message);
}

static void print_log(void *arg, enum dtcache_log_level level, const char *message)
{
	const bool *verbose = arg;

	if (level == DTCACHE_LOG_WARN || *verbose)
		complain(message);
}

static bool print_size(struct dtcache_session *session, const char *module, const char *name)
{
	struct dtcache_type type;
	ssize_t size;

	if (dtcache_find_type(session, module, name, &type)) {
		complain(dtcache_errmsg());
		return false;
	}
	/* A program with threads would hold dtcache_lock() around these calls of libctf. */
	size = ctf_type_size(type.dict, type.id);
	if (size < 0) {
		complain(ctf_errmsg(ctf_errno(type.dict)));
		return false;
	}
	printf("%s: %zd bytes, in %s\n", name, size, type.module);
	return true;
}

int main(int argc, char **argv)
{
	bool verbose = false;
	struct dtcache_opts opts = { .sz = sizeof(opts), .log = print_log, .log_arg = &verbose };
	struct dtcache_session *session;
	const char *module = NULL;
	int option, status = 0;

	while ((option = getopt(argc, argv, "b:d:m:v")) != -1) {
		switch (option) {
		case 'b':
			opts.btfpath = optarg;
			break;
		case 'd':
			opts.cache_dir = optarg;
			break;
		case 'm':
			module = optarg;
			break;
		case 'v':
			verbose = true;
			break;
		default:
			return usage();
		}
	}
	if (optind == argc)
		return usage();

	session = dtcache_open(&opts);
	if (!session) {
		complain(dtcache_errmsg());
		return 1;
	}
	for (int i = optind; i < argc; i++) {
		if (!print_size(session, module, argv[i]))
			status = 1;
	}
	dtcache_close(session);
	return status;
}
