// SPDX-License-Identifier: MIT
/*
 * A program that embeds the real libdtrace, and only compiles.
 *
 *   compile            ends as soon as it has a compiled program
 *   handles SEED       prints the KiB that eight handles use, and closes them in a random order
 *   scripts FILE...    prints "ok", "error" or "crash" and the name of each
 */
#include <dtrace.h>
#include <fcntl.h>
#include <string.h>
#include <sys/wait.h>

#include "test/bench/measure.h"

#define HANDLES 8
#define PROGRAM "BEGIN { trace(curthread->pid); }"
#define SCRIPT_SECONDS 120

static int compiles(dtrace_hdl_t *dtrace, const char *program)
{
	return dtrace_program_strcompile(dtrace, program, DTRACE_PROBESPEC_NAME, 0, 0, NULL) !=
	       NULL;
}

static void must_compile(dtrace_hdl_t *dtrace)
{
	if (!compiles(dtrace, PROGRAM)) {
		fprintf(stderr, "%s\n", dtrace_errmsg(dtrace, dtrace_errno(dtrace)));
		exit(1);
	}
}

static dtrace_hdl_t *open_handle(void)
{
	int error;
	dtrace_hdl_t *dtrace = dtrace_open(DTRACE_VERSION, 0, &error);

	if (!dtrace)
		exit(1);
	dtrace_setoptenv(dtrace, NULL);
	if (dtrace_init(dtrace))
		exit(1);
	must_compile(dtrace);
	return dtrace;
}

static void use_handles(unsigned int seed)
{
	dtrace_hdl_t *handles[HANDLES];

	for (int i = 0; i < HANDLES; i++)
		handles[i] = open_handle();
	printf("%.0f\n", resident_kib());
	fflush(stdout);
	for (int left = HANDLES; seed && left; left--) {
		int victim = rand_r(&seed) % left;

		for (int i = 0; i < left; i++)
			must_compile(handles[i]);
		dtrace_close(handles[victim]);
		handles[victim] = handles[left - 1];
	}
}

static int compile_script(dtrace_hdl_t *dtrace, char *path)
{
	static char text[1 << 20];
	FILE *file = fopen(path, "re");
	unsigned int flags = DTRACE_C_ZDEFS | DTRACE_C_DEFARG | DTRACE_C_ARGREF;

	if (!file || !fread(text, 1, sizeof(text) - 1, file))
		return 1;
	rewind(file);
	if (strstr(text, "\n#define") || strstr(text, "\n#include") || strstr(text, "\n#if"))
		flags |= DTRACE_C_CPP;
	alarm(SCRIPT_SECONDS);
	dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
	if (dtrace_program_fcompile(dtrace, file, flags, 1, &path))
		return 0;
	fprintf(stderr, "%s: %s\n", path, dtrace_errmsg(dtrace, dtrace_errno(dtrace)));
	return 1;
}

static void compile_scripts(char **paths)
{
	dtrace_hdl_t *dtrace = open_handle();

	for (; *paths; paths++) {
		int status = -1;

		fflush(stdout);
		if (fork() == 0)
			_exit(compile_script(dtrace, *paths));
		wait(&status);
		printf("%s %s\n", !WIFEXITED(status) ? "crash" : status ? "error" : "ok", *paths);
	}
	fflush(stdout);
}

int main(int argc, char **argv)
{
	if (argc == 2 && strcmp(argv[1], "compile") == 0)
		open_handle();
	else if (argc == 3 && strcmp(argv[1], "handles") == 0)
		use_handles(strtoul(argv[2], NULL, 10));
	else if (argc > 2 && strcmp(argv[1], "scripts") == 0)
		compile_scripts(argv + 2);
	else
		return 2;
	_exit(0);
}
