// SPDX-License-Identifier: MIT
/* Names of types, as the library and each of the command's questions get them. */
#include "libdtrace/dtrace-cache.h"
#include "test/fuzz/target.h"
#include "tools/kernel/btf/declarator.h"
#include "tools/query/path.h"
#include "tools/query/resolve.h"
#include "tools/query/search.h"

static struct dtcache_session *session;
static struct kernel kernel;

static void open_once(void)
{
	struct error err;

	if (session)
		return;
	session = dtcache_open(NULL);
	if (!session || kernel_open(&kernel, &(struct options){ 0 }, &err))
		abort();
}

static void ask(const char *text)
{
	auto_vector struct question question = { 0 };
	auto_vector struct resolution found = { 0 };
	auto_free char *spelt = NULL;
	const struct symbol *symbol;
	struct destination place;
	struct error err;

	question_parse(text, ALL_KINDS, &question);
	if (resolve(&kernel, &question, true, &found, &err))
		return;
	symbol = found.symbols.items;
	spelt = spell_derived(symbol->btf, symbol->id, &found.reading->name);
	path_follow(&kernel, symbol, found.reading->name.path, &place, &err);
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
	search_symbols(&kernel, &(struct conditions){ .uses = text }, &matches, &err);
	return 0;
}
