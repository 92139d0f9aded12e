// SPDX-License-Identifier: MIT
/* Sessions on many threads. test/cli/library.bats runs this under helgrind too. */
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/file.h>
#include <sys/inotify.h>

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

static sem_t converting, forking;

static void announce_fork(void)
{
	sem_post(&forking);
}

/* Holds the opening up, with the library's lock taken, until fork() is well under way. */
static void dawdle(void *arg, enum dtcache_log_level level, const char *message)
{
	if (strstr(message, "converted module alpha")) {
		sem_post(&converting);
		sem_wait(&forking);
		usleep(100000);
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
	sem_init(&forking, 0, 0);
	must(pthread_create(&thread, NULL, convert_slowly, NULL) == 0);
	sem_wait(&converting);
	/* The last to be registered runs first, so before the library's waits for its lock. */
	must(pthread_atfork(announce_fork, NULL, NULL) == 0);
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

static void *ask_for_gamma(void *session)
{
	must(size_of(session, "gamma", "struct gamma_state") == 32);
	return NULL;
}

/* Were the lookups stalled, the other thread would first give up on the lock, and store gamma. */
static void a_thread_that_waits_for_the_store_stalls_no_other(void **state)
{
	struct dtcache_session *waiting, *other;
	char lock[PATH_MAX + 8];
	struct stat before, now;
	struct inotify_event opened;
	pthread_t thread;
	int fd, watch;

	write_sample();
	waiting = open_btf("btf");
	other = open_btf("btf");
	write_module("btf", "gamma", 24);
	snprintf(lock, sizeof(lock), "%s.lock", only_entry());
	fd = open(lock, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	must(fd >= 0 && flock(fd, LOCK_EX) == 0 && stat(only_entry(), &before) == 0);
	watch = inotify_init1(IN_CLOEXEC);
	must(inotify_add_watch(watch, lock, IN_OPEN) >= 0);
	must(pthread_create(&thread, NULL, ask_for_gamma, waiting) == 0);
	alarm(120);
	must(read(watch, &opened, sizeof(opened)) == sizeof(opened) && close(watch) == 0);
	alarm(0);
	assert_int_equal(size_of(other, "beta", "struct beta_state"), 24);
	must(stat(only_entry(), &now) == 0);
	close(fd);
	pthread_join(thread, NULL);
	assert_int_equal(now.st_ino, before.st_ino);
	dtcache_close(waiting);
	dtcache_close(other);
}

RUN_TESTS(TEST(a_thread_that_waits_for_the_store_stalls_no_other),
	  TEST(sessions_open_work_and_close_on_eight_threads),
	  TEST(fork_while_another_thread_converts_does_not_deadlock))
