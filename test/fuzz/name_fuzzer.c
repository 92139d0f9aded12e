// SPDX-License-Identifier: MIT
/* Names of types, as the library and each of the command's questions get them. */
#include "libdtrace/dtrace-cache.h"
#include "test/fuzz/target.h"
#include "tools/kernel/btf/declarator.h"
#include "tools/query/path.h"
#include "tools/query/resolve.h"
#include "tools/query/search.h"

static struct dtcache_session *session;
static const struct stores no_stores;
static struct browser browser;

static void open_once(void)
{
	struct source source;
	struct error err;

	if (session)
		return;
	session = dtcache_open(NULL);
	browser_init(&browser,
		     &(struct browser_settings){ .stores = &no_stores, .log = &silent_log });
	if (!session || source_open(&source, getenv("DTRACE_OPT_BTFPATH"), &err) ||
	    vmlinux_load(&source.vmlinux, &err) || browser_open(&browser, &source, &err))
		abort();
}

static void ask(const char *text)
{
	cleanup(question_free) struct question question = { 0 };
	cleanup(resolution_free) struct resolution found = { 0 };
	auto_free char *spelt = NULL;
	const struct symbol *symbol;
	struct destination place;
	struct error err;

	if (question_parse(text, ALL_KINDS, &question, &err) ||
	    resolve(&browser, &question, true, &found, &err))
		return;
	symbol = found.symbols.items;
	spell_derived(symbol->btf, symbol->id, &found.reading->name, &spelt);
	path_follow(&browser, symbol, found.reading->name.path, &place, &err);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	auto_free char *text = strndup((const char *)data, size);
	auto_vector struct matches matches = { 0 };
	struct dtcache_type type;
	struct error err;
	int ret;

	open_once();
	ret = dtcache_find_type(session, NULL, text, &type);
	if (ret ? ret != -ENOENT : ctf_type_kind(type.dict, type.id) < 0)
		abort();
	dtcache_find_variable(session, "alpha", text, &type);
	ask(text);
	search_symbols(&browser, &(struct conditions){ .uses = text }, &matches, &err);
	return 0;
}
