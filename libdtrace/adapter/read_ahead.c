// SPDX-License-Identifier: MIT
#include "libdtrace/adapter/read_ahead.h"

#include <string.h>
#include <sys/param.h>

#include "cache/base/cleanup.h"
#include "cache/base/parallel.h"

#define CHUNK_SIZE (32 * 1024)
#define CHUNKS 8

struct chunk {
	size_t size, given;
	bool is_last; /* the end of the file follows its bytes, or else a failure */
	int error;
	char bytes[CHUNK_SIZE];
};

struct read_ahead {
	FILE *file;
	pthread_t thread;
	struct read_ahead **running; /* NULL once the thread has ended */

	pthread_mutex_t mutex; /* over the next three */
	size_t filled, emptied;
	bool must_stop;
	pthread_cond_t changed;

	/* Those from emptied up to filled are the reader's, and the others are the thread's. */
	struct chunk ring[CHUNKS];
};

static void count_up(struct read_ahead *ahead, size_t *count)
{
	pthread_mutex_lock(&ahead->mutex);
	++*count;
	pthread_cond_signal(&ahead->changed);
	pthread_mutex_unlock(&ahead->mutex);
}

/* Returns true if more may follow. */
static bool fill_chunk(struct read_ahead *ahead)
{
	struct chunk *chunk = &ahead->ring[ahead->filled % CHUNKS];
	size_t size;

	clearerr(ahead->file);
	size = fread(chunk->bytes, 1, CHUNK_SIZE, ahead->file);
	chunk->error = ferror(ahead->file) ? errno : 0;
	chunk->size = size;
	chunk->given = 0;
	chunk->is_last = size < CHUNK_SIZE;
	count_up(ahead, &ahead->filled);
	return size == CHUNK_SIZE;
}

/* Returns false if the thread is to stop. */
static bool wait_for_room(struct read_ahead *ahead)
{
	bool has_room;

	pthread_mutex_lock(&ahead->mutex);
	while (!ahead->must_stop && ahead->filled - ahead->emptied == CHUNKS)
		pthread_cond_wait(&ahead->changed, &ahead->mutex);
	has_room = !ahead->must_stop;
	pthread_mutex_unlock(&ahead->mutex);
	return has_room;
}

static void *fill_ring(void *ahead)
{
	while (wait_for_room(ahead) && fill_chunk(ahead))
		continue;
	return NULL;
}

void read_ahead_stop(struct read_ahead **running)
{
	struct read_ahead *ahead = running ? take_ptr(*running) : NULL;

	if (!ahead)
		return;
	pthread_mutex_lock(&ahead->mutex);
	ahead->must_stop = true;
	pthread_cond_signal(&ahead->changed);
	pthread_mutex_unlock(&ahead->mutex);
	pthread_join(ahead->thread, NULL);
	ahead->running = NULL;
}

static struct chunk *next_chunk(struct read_ahead *ahead)
{
	if (!ahead->running && ahead->filled == ahead->emptied)
		fill_chunk(ahead);
	pthread_mutex_lock(&ahead->mutex);
	while (ahead->filled == ahead->emptied)
		pthread_cond_wait(&ahead->changed, &ahead->mutex);
	pthread_mutex_unlock(&ahead->mutex);
	return &ahead->ring[ahead->emptied % CHUNKS];
}

static ssize_t read_stream(void *cookie, char *buffer, size_t size)
{
	struct read_ahead *ahead = cookie;
	struct chunk *chunk = next_chunk(ahead);

	size = MIN(size, chunk->size - chunk->given);
	memcpy(buffer, chunk->bytes + chunk->given, size);
	chunk->given += size;
	if (chunk->given == chunk->size && !chunk->is_last)
		count_up(ahead, &ahead->emptied);
	if (size)
		return (ssize_t)size;

	read_ahead_stop(ahead->running);
	ahead->emptied++;
	if (!chunk->error)
		return 0;
	errno = chunk->error;
	return -1;
}

static int close_stream(void *cookie)
{
	auto_free struct read_ahead *ahead = cookie;

	read_ahead_stop(ahead->running);
	pthread_cond_destroy(&ahead->changed);
	pthread_mutex_destroy(&ahead->mutex);
	return fclose(ahead->file);
}

FILE *read_ahead_start(FILE *file, struct read_ahead **running)
{
	const cookie_io_functions_t calls = { .read = read_stream, .close = close_stream };
	struct read_ahead *ahead = calloc(1, sizeof(*ahead));
	FILE *stream = ahead ? fopencookie(ahead, "r", calls) : NULL;

	if (!stream) {
		free(ahead);
		return file;
	}
	ahead->file = file;
	pthread_mutex_init(&ahead->mutex, NULL);
	pthread_cond_init(&ahead->changed, NULL);
	if (thread_start(&ahead->thread, fill_ring, ahead)) {
		ahead->running = running;
		*running = ahead;
	}
	return stream;
}
