// SPDX-License-Identifier: MIT
/* The stream through which a thread reads the kernel's symbols for DTrace. */
#include "libdtrace/adapter/read_ahead.h"

#include <sys/param.h>

#include "test/support/harness.h"

/* Far more than the stream holds at a time. */
#define FILE_SIZE 1000000

struct source {
	size_t at, fails_at;
	bool has_failed, is_closed;
};

static char byte_at(size_t offset)
{
	return (char)(offset % 251);
}

/* It fails once, at ->fails_at. */
static ssize_t read_source(void *cookie, char *buffer, size_t size)
{
	struct source *source = cookie;
	const size_t end = source->has_failed ? FILE_SIZE : MIN(source->fails_at, FILE_SIZE);

	if (source->at == source->fails_at && !source->has_failed) {
		source->has_failed = true;
		errno = ENOMEM;
		return -1;
	}
	size = MIN(MIN(size, 4000), end - source->at);
	for (size_t i = 0; i < size; i++)
		buffer[i] = byte_at(source->at++);
	return (ssize_t)size;
}

static int close_source(void *cookie)
{
	((struct source *)cookie)->is_closed = true;
	return 0;
}

static FILE *open_stream(struct source *source, struct read_ahead **running)
{
	const cookie_io_functions_t calls = { .read = read_source, .close = close_source };
	FILE *stream = read_ahead_start(fopencookie(source, "r", calls), running);

	assert_non_null(*running);
	return stream;
}

static void expect_bytes(FILE *stream, size_t from, size_t to)
{
	size_t at = from;

	while (at < to && getc(stream) == (unsigned char)byte_at(at))
		at++;
	assert_int_equal(at, to);
}

static void expect_end(FILE *stream, const struct source *source)
{
	assert_int_equal(getc(stream), EOF);
	assert_true(feof(stream) && !ferror(stream));
	assert_int_equal(fclose(stream), 0);
	assert_true(source->is_closed);
}

static void a_failed_read_arrives_as_that_failure_and_at_its_place(void **state)
{
	static const size_t places[] = { 0, 1, 32768, 262144, 300001, FILE_SIZE };

	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		struct source source = { .fails_at = places[i] };
		struct read_ahead *running = NULL;
		FILE *stream = open_stream(&source, &running);

		expect_bytes(stream, 0, places[i]);
		assert_int_equal(getc(stream), EOF);
		assert_int_equal(errno, ENOMEM);
		assert_true(ferror(stream) && !feof(stream));
		clearerr(stream);
		expect_bytes(stream, places[i], FILE_SIZE);
		expect_end(stream, &source);
	}
}

static void a_stream_that_outlives_its_thread_gives_every_byte(void **state)
{
	struct source source = { .fails_at = SIZE_MAX };
	struct read_ahead *running = NULL;
	FILE *stream = open_stream(&source, &running);

	expect_bytes(stream, 0, 100);
	read_ahead_stop(&running);
	expect_bytes(stream, 100, FILE_SIZE);
	expect_end(stream, &source);
}

static void closing_early_ends_the_thread(void **state)
{
	struct source source = { .fails_at = SIZE_MAX };
	struct read_ahead *running = NULL;

	assert_int_equal(fclose(open_stream(&source, &running)), 0);
	assert_null(running);
	assert_true(source.is_closed);
}

RUN_TESTS(TEST(a_failed_read_arrives_as_that_failure_and_at_its_place),
	  TEST(a_stream_that_outlives_its_thread_gives_every_byte),
	  TEST(closing_early_ends_the_thread))
