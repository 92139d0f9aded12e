// SPDX-License-Identifier: MIT
/* A file of pieces opens whole or not at all, and the threads that make pieces take no signal. */
#include "cache/entry/pieces.h"

#include <pthread.h>
#include <signal.h>

#include "cache/base/parallel.h"
#include "test/support/harness.h"

static const struct piece sample[] = {
	{ { "xfs", { { 1, 2 }, 2 }, 7 }, (const uint8_t *)"open\nshut\n", 10 },
	{ { "crc16", { { 3 }, 1 }, 0 }, NULL, 0 },
	{ { .name = "vmlinux" }, (const uint8_t *)"schedule\n", 9 },
};

static struct blob encode_sample(void)
{
	cleanup(pieces_free) struct pieces pieces = { .kernel = { { 0xc0 }, 1 }, .release = "1.0" };
	struct blob bytes = { 0 };
	struct hash checksum;

	for (size_t i = 0; i < ARRAY_SIZE(sample); i++)
		must(pieces_borrow(&pieces, &sample[i]) == 0);
	must(pieces_encode(&pieces, &bytes, &checksum) == 0);
	return bytes;
}

/* If the first @size of @bytes open at all, they must hold the sample. */
static int decode(const struct blob *bytes, size_t size)
{
	cleanup(pieces_free) struct pieces pieces = { 0 };
	struct blob copy = { 0 };
	struct error err;
	int ret;

	must(blob_append(&copy, bytes->data, size) == 0);
	ret = pieces_decode(&copy, "pieces", NULL, &pieces, &err);
	for (size_t i = 0; !ret && i < ARRAY_SIZE(sample); i++) {
		const struct piece *found = pieces_find(&pieces, &sample[i].id);

		assert_true(found && piece_lines_equal(found, &sample[i]));
	}
	return ret;
}

static void a_file_cut_at_any_length_or_grown_is_damaged(void **state)
{
	auto_blob struct blob bytes = encode_sample();

	assert_int_equal(decode(&bytes, bytes.size), 0);
	for (size_t size = 0; size < bytes.size; size++)
		assert_int_equal(decode(&bytes, size), -ERR_DAMAGED);
	must(blob_append(&bytes, "", 1) == 0);
	assert_int_equal(decode(&bytes, bytes.size), -ERR_DAMAGED);
}

static void a_file_with_any_bit_flipped_is_damaged(void **state)
{
	auto_blob struct blob bytes = encode_sample();

	for (size_t bit = 0; bit < 8 * bytes.size; bit++) {
		bytes.data[bit / 8] ^= 1 << bit % 8;
		assert_int_equal(decode(&bytes, bytes.size), -ERR_DAMAGED);
		bytes.data[bit / 8] ^= 1 << bit % 8;
	}
}

struct meeting {
	pthread_barrier_t barrier;
	int blocks[2];
};

static void note_mask(void *arg, size_t i)
{
	struct meeting *meeting = arg;
	sigset_t mask;

	pthread_barrier_wait(&meeting->barrier);
	pthread_sigmask(SIG_SETMASK, NULL, &mask);
	meeting->blocks[i] = sigismember(&mask, SIGUSR1);
}

static void only_the_callers_thread_takes_signals(void **state)
{
	struct meeting meeting;

	must(pthread_barrier_init(&meeting.barrier, NULL, 2) == 0);
	parallel_for(2, 2, note_mask, &meeting);
	pthread_barrier_destroy(&meeting.barrier);
	assert_int_equal(meeting.blocks[0] + meeting.blocks[1], 1);
}

RUN_TESTS(TEST(a_file_cut_at_any_length_or_grown_is_damaged),
	  TEST(a_file_with_any_bit_flipped_is_damaged), TEST(only_the_callers_thread_takes_signals))
