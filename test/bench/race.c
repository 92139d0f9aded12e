// SPDX-License-Identifier: MIT
/*
 * race RUNS OURS... -- BASELINE...: runs the two commands in turn, after one run of each to warm
 * up. Prints the median milliseconds of each, and then the median peak memory of each in MiB.
 */
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "test/bench/measure.h"

/* A command that is meant to fail is run with this set to its exit status. */
#define STATUS_VARIABLE "RACE_STATUS"

static void run(char **argv, double *time, double *memory)
{
	int expected = (int)strtol(getenv(STATUS_VARIABLE) ?: "0", NULL, 10), status;
	posix_spawn_file_actions_t actions;
	struct rusage usage;
	double start;
	pid_t pid;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
	if (expected)
		posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
	start = milliseconds();
	if (posix_spawnp(&pid, argv[0] ?: "", &actions, NULL, argv, environ) ||
	    wait4(pid, &status, 0, &usage) < 0 || !WIFEXITED(status) ||
	    WEXITSTATUS(status) != expected) {
		fprintf(stderr, "race: %s failed\n", argv[0]);
		exit(1);
	}
	*time = milliseconds() - start;
	*memory = (double)usage.ru_maxrss / 1024;
	posix_spawn_file_actions_destroy(&actions);
}

int main(int argc, char **argv)
{
	static double times[2][MAX_RUNS], memory[2][MAX_RUNS];
	size_t runs = argc > 2 ? strtoul(argv[1], NULL, 10) : 0;
	char **commands[2] = { argv + 2, argv + 2 };

	while (runs && *commands[1] && strcmp(*commands[1], "--") != 0)
		commands[1]++;
	if (!runs || runs > MAX_RUNS || !*commands[1] || commands[1] == commands[0] ||
	    !commands[1][1])
		return 2;
	*commands[1]++ = NULL;

	/*
	 * They take turns at going first, since a command inherits the pages that the last one
	 * freed.
	 */
	for (size_t i = 0; i <= runs; i++) {
		for (size_t turn = 0, side = i % 2; turn < 2; turn++, side = !side)
			run(commands[side], &times[side][i ? i - 1 : 0],
			    &memory[side][i ? i - 1 : 0]);
	}
	printf("%f %f %f %f\n", median(times[0], runs), median(times[1], runs),
	       median(memory[0], runs), median(memory[1], runs));
	return 0;
}
