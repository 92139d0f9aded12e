// SPDX-License-Identifier: MIT
/*
 * A program that embeds the real libdtrace, and only compiles.
 *
 *   compile            ends as soon as it has a compiled program
 *   open               ends as soon as it has a handle
 *   symbols            looks up some of the kernel's symbols by name and by address
 *   handles SEED       prints the KiB that eight handles use, and closes them in a random order
 *   scripts FILE...    prints "ok", "error" or "crash", the name, and a hash of the code of each
 *   verdicts FILE...   the same, but as `dtrace -e -s FILE` with the -C and -Z of FILE's "#!" line
 */
#include <dtrace.h>
#include <fcntl.h>
#include <stdbool.h>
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

static void look_up_symbols(void)
{
	dtrace_hdl_t *dtrace = open_handle();
	FILE *symbols = fopen("/proc/kallsyms", "re");
	char line[1024];

	for (int i = 0; symbols && fgets(line, sizeof(line), symbols); i++) {
		char *name;
		GElf_Addr address = strtoull(line, &name, 16);
		dtrace_syminfo_t info = { .name = "", .object = "" };
		GElf_Sym symbol = { 0 };
		int ret;

		if (i % 7)
			continue;
		name = strtok(name + 3, "\t\n");
		ret = dtrace_lookup_by_name(dtrace, DTRACE_OBJ_KMODS, name, &symbol, &info);
		printf("%d %s`%s %lx %lu;", ret, info.object, name, symbol.st_value,
		       symbol.st_size);
		ret = dtrace_lookup_by_addr(dtrace, address + 1, &symbol, &info);
		printf(" %d %s`%s\n", ret, info.object, info.name);
	}
	fflush(stdout);
}

/* Of the lines that -S prints, only the instructions count: types may be spelt otherwise. */
static unsigned long hash_code(FILE *listing, const char *path)
{
	unsigned long hash = 0;
	char line[4096];

	rewind(listing);
	while (fgets(line, sizeof(line), listing)) {
		if (strncmp(line, path, strlen(path)) == 0)
			fputs(line, stderr);
		for (int i = 0;
		     strspn(line, "0123456789") == 4 && line[10] == ':' && i < 32 && line[i]; i++)
			hash = hash * 31 + line[i];
	}
	return hash;
}

static unsigned int flags_of_first_line(const char *text)
{
	const size_t length = strncmp(text, "#!", 2) == 0 ? strcspn(text, "\n") : 0;

	return (memchr(text, 'C', length) ? DTRACE_C_CPP : 0) |
	       (memchr(text, 'Z', length) ? DTRACE_C_ZDEFS : 0);
}

static int ignore_error(__attribute__((unused)) const dtrace_errdata_t *data,
			__attribute__((unused)) void *arg)
{
	return DTRACE_HANDLE_OK;
}

static int compile_script(dtrace_hdl_t *dtrace, char *path, bool is_lenient)
{
	static char text[1 << 20];
	FILE *file = fopen(path, "re");
	unsigned int flags =
		is_lenient ? DTRACE_C_ZDEFS | DTRACE_C_DEFARG | DTRACE_C_ARGREF | DTRACE_C_DIFV : 0;

	if (!file || !fread(text, 1, sizeof(text) - 1, file))
		return 1;
	rewind(file);
	if (is_lenient &&
	    (strstr(text, "\n#define") || strstr(text, "\n#include") || strstr(text, "\n#if")))
		flags |= DTRACE_C_CPP;
	if (!is_lenient)
		flags |= flags_of_first_line(text);
	alarm(SCRIPT_SECONDS);
	dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
	/* The command's handler is a program too, which a script's options may keep from compiling.
	 */
	if (dtrace_program_fcompile(dtrace, file, flags, 1, &path) &&
	    (is_lenient || dtrace_handle_err(dtrace, ignore_error, NULL) == 0))
		return 0;
	fprintf(stderr, "%s: %s\n", path, dtrace_errmsg(dtrace, dtrace_errno(dtrace)));
	return 1;
}

static void compile_scripts(char **paths, bool is_lenient)
{
	dtrace_hdl_t *dtrace = open_handle();

	for (; *paths; paths++) {
		FILE *listing = tmpfile();
		int status = -1;

		fflush(stdout);
		if (!listing)
			exit(1);
		if (fork() == 0) {
			dup2(fileno(listing), STDERR_FILENO);
			_exit(compile_script(dtrace, *paths, is_lenient));
		}
		wait(&status);
		printf("%s %s %lx\n",
		       !WIFEXITED(status) ? "crash" :
		       status		  ? "error" :
					    "ok",
		       *paths, hash_code(listing, *paths));
		fclose(listing);
	}
	fflush(stdout);
}

int main(int argc, char **argv)
{
	if (argc == 2 && strcmp(argv[1], "compile") == 0)
		open_handle();
	else if (argc == 2 && strcmp(argv[1], "open") == 0)
		_exit(!dtrace_open(DTRACE_VERSION, 0, &argc));
	else if (argc == 2 && strcmp(argv[1], "symbols") == 0)
		look_up_symbols();
	else if (argc == 3 && strcmp(argv[1], "handles") == 0)
		use_handles(strtoul(argv[2], NULL, 10));
	else if (argc > 2 && strcmp(argv[1], "scripts") == 0)
		compile_scripts(argv + 2, true);
	else if (argc > 2 && strcmp(argv[1], "verdicts") == 0)
		compile_scripts(argv + 2, false);
	else
		return 2;
	_exit(0);
}
