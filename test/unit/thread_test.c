// SPDX-License-Identifier: MIT
/* Sessions on many threads. test/cli/library.bats runs this under helgrind too. */
#include <pthread.h>
#include <semaphore.h>

#include "test/support/harness.h"

#define THREADS 8
#define ROUNDS 6

static pthread_mutex_t handover = PTHREAD_MUTEX_INITIALIZER;
static struct dtcache_session *handed;

/* Each session is closed by whichever thread comes next. */
static void *use_sessions(void *name)
{
	for (int round = 0; round < ROUNDS; round++) {
		struct dtcache_session *session = try_open("btf"), *previous;

		must(size_of(session, NULL, "struct task *") == 8);
		must(size_of(session, NULL, "struct beta_state") == 24);
		must(size_of(session, NULL, "struct missing") == -ENOENT);
		write_module("btf", name, 8 * (round + 1));
		dtcache_update(session);
		must(size_of(session, name, "struct adapter") == 8);
		must(dtcache_find_btf_id(session, name, "task", BTF_KIND_STRUCT) == SAMPLE_TASK);

		pthread_mutex_lock(&handover);
		previous = handed;
		handed = round % 3 == 2 ? NULL : take_ptr(session);
		pthread_mutex_unlock(&handover);
		dtcache_close(previous);
		dtcache_close(session);
	}
	return NULL;
}

static void sessions_open_work_and_close_on_eight_threads(void **state)
{
	pthread_t threads[THREADS];
	char names[THREADS][16];

	write_sample();
	for (int i = 0; i < THREADS; i++) {
		snprintf(names[i], sizeof(names[i]), "m%d", i);
		must(pthread_create(&threads[i], NULL, use_sessions, names[i]) == 0);
	}
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	assert_null(handed);
	assert_int_equal(check_sample(), DTCACHE_ORIGIN_MAPPED);
}

static sem_t converting;

/* Holds the conversion up, with both the library's and the store's lock taken. */
static void dawdle(void *arg, enum dtcache_log_level level, const char *message)
{
	if (strstr(message, "converted module alpha")) {
		sem_post(&converting);
		usleep(200000);
	}
}

static void *convert_slowly(void *arg)
{
	return dtcache_open(&(struct dtcache_opts){
		.sz = sizeof(struct dtcache_opts), .btfpath = "btf", .log = dawdle });
}

static void fork_while_another_thread_converts_does_not_deadlock(void **state)
{
	pthread_t thread;
	void *session;
	pid_t child;

	write_sample();
	sem_init(&converting, 0, 0);
	must(pthread_create(&thread, NULL, convert_slowly, NULL) == 0);
	sem_wait(&converting);
	child = fork();
	if (child == 0) {
		alarm(60);
		write_module("btf", "gamma", 24);
		_exit(size_of(try_open("btf"), NULL, "struct gamma_state") != 32);
	}
	expect_success(child);
	pthread_join(thread, &session);
	dtcache_update(session);
	assert_int_equal(size_of(session, NULL, "struct gamma_state"), 32);
	dtcache_close(session);
}

RUN_TESTS(TEST(sessions_open_work_and_close_on_eight_threads),
	  TEST(fork_while_another_thread_converts_does_not_deadlock))
