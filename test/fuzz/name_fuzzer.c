// SPDX-License-Identifier: MIT
/* Names of types, as the library and each of the command's questions get them. */
#include "cache/lookup/query/declarator.h"
#include "cache/lookup/query/path.h"
#include "cache/lookup/query/resolve.h"
#include "cache/lookup/query/search.h"
#include "libdtrace/dtrace-cache.h"
#include "test/fuzz/target.h"

static struct dtcache_session *session;
static struct context context;
static struct browser browser;

static void open_once(void)
{
	struct source source;
	struct error err;

	if (session)
		return;
	session = dtcache_open(NULL);
	if (!session || context_init(&context, NULL, &silent_log, &err) ||
	    source_open(&source, getenv("DTRACE_OPT_BTFPATH"), &err) ||
	    vmlinux_load(&source.vmlinux, &err) || browser_open(&browser, &context, &source, &err))
		abort();
}

static void resolve(const char *text)
{
	cleanup(meanings_free) meaning_list meanings = { 0 };
	auto_free char *spelt = NULL;
	struct destination destination;
	const struct symbol *symbol;
	struct type_name name;
	struct error err;

	if (type_name_parse(text, &name, &err) ||
	    resolve_name(&browser, &name, true, &meanings, &err))
		return;
	symbol = &meanings.items[0].symbol;
	spell_derived(symbol->btf, symbol->id, &name, &spelt);
	path_follow(&browser, symbol, name.path, &destination, &err);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	auto_free char *text = strndup((const char *)data, size);
	auto_vector match_list matches = { 0 };
	struct dtcache_type type;
	struct error err;
	int ret;

	open_once();
	ret = dtcache_find_type(session, NULL, text, &type);
	if (ret ? ret != -ENOENT : ctf_type_kind(type.dict, type.id) < 0)
		abort();
	dtcache_find_variable(session, "alpha", text, &type);
	resolve(text);
	search_symbols(&browser, &(struct conditions){ .uses = text }, &matches, &err);
	return 0;
}
