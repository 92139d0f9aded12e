// SPDX-License-Identifier: MIT
#include "libdtrace/adapter/ahead.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include "cache/base/parallel.h"
#include "cache/base/reserved.h"
#include "libdtrace/adapter/steering.h"

#define CHUNK_SIZE (32 * 1024)

/* Set while this thread is in dtrace_open(), if there is a core to spare. */
static __thread struct ahead *current;

static bool start_thread(pthread_t *thread, void *(*run)(void *), struct ahead *ahead)
{
	sigset_t all, old;
	bool started;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &old);
	started = pthread_create(thread, NULL, run, ahead) == 0;
	pthread_sigmask(SIG_SETMASK, &old, NULL);
	return started;
}

static void *open_types(void *arg)
{
	const struct dtcache_opts opts = steering_opts(secure_getenv("DTRACE_OPT_BTFPATH"));
	struct ahead *ahead = arg;

	ahead->types = dtcache_open_stored(&opts);
	return NULL;
}

unsigned int ahead_count_cores(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_AS, &limit) || limit.rlim_cur != RLIM_INFINITY)
		return 1;
	return count_cores();
}

void ahead_start(struct ahead *ahead)
{
	*ahead = (struct ahead){ 0 };
	if (ahead_count_cores() == 1)
		return;
	current = ahead;
	ahead->opens_types = start_thread(&ahead->opener, open_types, ahead);
}

static void *read_symbols(void *arg)
{
	const struct ahead *ahead = arg;
	char chunk[CHUNK_SIZE];
	size_t size;

	while ((size = fread(chunk, 1, sizeof(chunk), ahead->symbols))) {
		for (ssize_t done = 0, sent; (size_t)done < size; done += sent) {
			sent = TEMP_FAILURE_RETRY(
				send(ahead->socket, chunk + done, size - done, MSG_NOSIGNAL));
			if (sent < 0)
				goto end;
		}
	}
end:
	/* Closing would not do, if another thread has forked meanwhile. */
	shutdown(ahead->socket, SHUT_WR);
	return NULL;
}

/* The file itself never gives EINTR, which DTrace would take for its end. */
static ssize_t receive(void *cookie, char *buffer, size_t size)
{
	return TEMP_FAILURE_RETRY(recv(*(int *)cookie, buffer, size, 0));
}

static int stop_receiving(void *cookie)
{
	close(*(int *)cookie);
	free(cookie);
	return 0;
}

FILE *ahead_read(FILE *file)
{
	struct ahead *ahead = current;
	auto_free int *cookie = NULL;
	FILE *stream;
	int ends[2];

	if (!file || !ahead || ahead->reads_symbols)
		return file;
	cookie = malloc(sizeof(*cookie));
	if (!cookie || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return file;
	*cookie = ends[0];
	ahead->socket = ends[1];
	ahead->symbols = file;
	stream = fopencookie(cookie, "r",
			     (cookie_io_functions_t){ .read = receive, .close = stop_receiving });
	if (stream) {
		cookie = NULL;
		ahead->reads_symbols = start_thread(&ahead->reader, read_symbols, ahead);
		if (ahead->reads_symbols)
			return stream;
		fclose(stream);
	} else {
		close(ends[0]);
	}
	close(ends[1]);
	return file;
}

struct dtcache_session *ahead_finish(struct ahead *ahead)
{
	current = NULL;
	if (ahead->reads_symbols) {
		shutdown(ahead->socket, SHUT_WR);
		pthread_join(ahead->reader, NULL);
		close(ahead->socket);
		fclose(ahead->symbols);
	}
	if (ahead->opens_types)
		pthread_join(ahead->opener, NULL);
	return ahead->types;
}
