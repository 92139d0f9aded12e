// SPDX-License-Identifier: MIT
#include "libdtrace/adapter/examine.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdarg.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include "cache/base/reserved.h"
#include "libdtrace/adapter/copy.h"
#include "libdtrace/adapter/environment.h"
#include "libdtrace/adapter/handle.h"
#include "libdtrace/adapter/imports.h"
#include "libdtrace/adapter/search.h"

/* These start programs, write files, or would take the place of the kernel that is checked. */
#define WITHHELD_OPTIONS "@(cpppath|cppargs|ldpath|ctypes|dtypes|core|btfpath|ctfpath|modpath)"

/* cpp gets their values, and takes one that starts with '@' for a file of further options. */
#define PREPROCESSOR_OPTIONS "@(define|undef|incdir)"

#define TEXT_SIZE sizeof(((struct report *)NULL)->text)

/* A struct or union without a name, and the path by which DTrace has last come to it. */
struct nameless {
	struct origin type;
	char path[TEXT_SIZE];
};

static VECTOR(struct nameless) nameless_types;
static bool in_library;

__attribute__((format(printf, 2, 3))) static void report(enum report_kind kind, const char *format,
							 ...)
{
	struct report message = { kind, in_library, .text = "" };
	va_list args;

	va_start(args, format);
	vsnprintf(message.text, sizeof(message.text), format, args);
	va_end(args);
	environment_send(&message);
}

static int give_release(struct utsname *out)
{
	const char *release = environment_examined_release();
	int ret = uname(out);

	if (*release)
		snprintf(out->release, sizeof(out->release), "%s", release);
	return ret;
}

/* libdtrace calls this itself only for the files of its libraries. */
static void *compile_library(struct dtrace_hdl *dtrace, FILE *file, unsigned int flags, int argc,
			     char *const *argv)
{
	void *program;
	struct stat st;

	in_library = true;
	program = real.program_fcompile(dtrace, file, flags, argc, argv);
	if (!program && fstat(fileno(file), &st) == 0)
		report(REPORT_REFUSED_LIBRARY, FILE_ID_FORMAT, (uintmax_t)st.st_dev,
		       (uintmax_t)st.st_ino);
	in_library = false;
	return program;
}

static int note_match(struct dtrace_hdl *dtrace, const struct dtrace_probedesc *probe, void *found)
{
	*(bool *)found = true;
	return 1;
}

/* A description of the script's has its macro arguments with it, and DTrace's own have none. */
static int read_probe(struct dtrace_hdl *dtrace, int last_field, const char *text, int argc,
		      char *const *argv, struct dtrace_probedesc *out)
{
	int ret = real.xstr2desc(dtrace, last_field, text, argc, argv, out);
	enum report_kind kind = REPORT_PROCESS_PROBE;
	bool is_matched = false;
	char *last;

	if (ret || !argc)
		return ret;
	last = *out->provider ? strchr(out->provider, '\0') - 1 : out->provider;
	if (!isdigit((unsigned char)*last)) {
		real.probe_iter(dtrace, out, note_match, &is_matched);
		kind = is_matched ? REPORT_PROBE : REPORT_UNMATCHED_PROBE;
	}
	report(kind, "%s:%s:%s:%s", out->provider, out->module, out->function, out->name);
	/*
	 * DTrace takes the digits for a process to seize. Without them the probe is just unknown.
	 */
	if (kind == REPORT_PROCESS_PROBE)
		*last = '_';
	return 0;
}

static int look_up_symbol(struct dtrace_hdl *dtrace, const char *object, const char *name,
			  void *symbol, void *info)
{
	report(REPORT_SYMBOL, "%s`%s", object_is_named(object) ? object : "", name);
	return real.lookup_by_name(dtrace, object, name, symbol, info);
}

/* The kernel's type that @id is made of, without typedefs, pointers and arrays. */
static struct origin core_of(ctf_dict_t *dict, ctf_id_t id)
{
	ctf_arinfo_t array;

	for (;;) {
		id = ctf_type_resolve(dict, id);
		if (ctf_type_kind(dict, id) == CTF_K_POINTER)
			id = ctf_type_reference(dict, id);
		else if (ctf_type_kind(dict, id) == CTF_K_ARRAY &&
			 !ctf_array_info(dict, id, &array))
			id = array.ctr_contents;
		else
			return copy_origin(dict, id);
	}
}

static bool is_in_vmlinux(struct origin type)
{
	return ctf_type_isparent(type.dict, type.id);
}

static const char *tag_of(struct origin type)
{
	return ctf_type_name_raw(type.dict, type.id) ?: "";
}

static struct nameless *find_nameless(struct origin type)
{
	for_each(known, &nameless_types) {
		if (known->type.id == type.id &&
		    (is_in_vmlinux(type) || known->type.dict == type.dict))
			return known;
	}
	return NULL;
}

static void note_if_nameless(struct origin type, const char *path)
{
	struct nameless fresh = { .type = type }, *known;
	const int kind = ctf_type_kind(type.dict, type.id);

	if ((kind != CTF_K_STRUCT && kind != CTF_K_UNION) || *tag_of(type) ||
	    !handle_of_dict(type.dict, NULL))
		return;
	snprintf(fresh.path, sizeof(fresh.path), "%s", path);
	known = find_nameless(type);
	if (known)
		*known = fresh;
	else if (vector_push(&nameless_types, fresh))
		abort();
}

static int look_up_type(struct dtrace_hdl *dtrace, const char *object, const char *name,
			struct dtrace_typeinfo *out)
{
	int ret = search_type(dtrace, object, name, out);
	char path[TEXT_SIZE];
	const char *module;

	if (object_is_named(object))
		report(REPORT_MODULE, "%s", object);
	if (ret || !out || !handle_of_dict(copy_origin(out->dict, out->id).dict, &module))
		return ret;
	if (strcmp(module, VMLINUX_NAME) != 0)
		report(REPORT_MODULE, "%s", module);
	snprintf(path, sizeof(path), "%s`%.*s", module, (int)strcspn(name, " *"), name);
	note_if_nameless(core_of(out->dict, out->id), path);
	return 0;
}

/* Returns false for a type of the script's own. */
static bool spell_member(struct origin type, const char *member, char out[TEXT_SIZE])
{
	const struct nameless *known = find_nameless(type);
	const char *module;
	int length;

	if (!handle_of_dict(type.dict, &module) || (!known && !*tag_of(type)))
		return false;
	if (known)
		length = snprintf(out, TEXT_SIZE, "%s.%s", known->path, member);
	else
		length = snprintf(
			out, TEXT_SIZE, "%s %s`%s.%s",
			ctf_type_kind(type.dict, type.id) == CTF_K_UNION ? "union" : "struct",
			is_in_vmlinux(type) ? VMLINUX_NAME : module, tag_of(type), member);
	return length < (int)TEXT_SIZE;
}

static int look_up_member(ctf_dict_t *dict, ctf_id_t id, const char *name, ctf_membinfo_t *out)
{
	char path[TEXT_SIZE];
	const bool is_kernels = spell_member(core_of(dict, id), name, path);
	int ret = ctf_member_info(dict, id, name, out);

	if (is_kernels)
		report(ret ? REPORT_MISSING_MEMBER : REPORT_MEMBER, "%s", path);
	if (is_kernels && !ret)
		note_if_nameless(core_of(dict, out->ctm_type), path);
	return ret;
}

bool examine_start(void)
{
	static const struct redirection table[] = {
		REDIRECT(uname, give_release),
		REDIRECT(dtrace_program_fcompile, compile_library),
		REDIRECT(dtrace_xstr2desc, read_probe),
		REDIRECT(dtrace_lookup_by_name, look_up_symbol),
		REDIRECT(dtrace_lookup_by_type, look_up_type),
		REDIRECT(ctf_member_info, look_up_member),
		{ NULL, NULL },
	};

	return !environment_examined_release() || imports_redirect(real.open, table);
}

bool examine_withholds(const char *option, const char *value)
{
	bool withholds;

	if (!environment_examined_release() || !option)
		return false;
	withholds = fnmatch(WITHHELD_OPTIONS, option, FNM_EXTMATCH) == 0 ||
		    (fnmatch(PREPROCESSOR_OPTIONS, option, FNM_EXTMATCH) == 0 && value &&
		     *value == '@');
	report(withholds ? REPORT_WITHHELD_OPTION : REPORT_OPTION, "%s", option);
	return withholds;
}
