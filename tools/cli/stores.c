// SPDX-License-Identifier: MIT
#include "tools/cli/stores.h"

#include "cache/store/settings.h"
#include "tools/cli/output.h"

int open_stores(const struct options *options, struct stores *stores)
{
	struct settings only_checked;
	struct error err;

	settings_load(&only_checked, &command_log);
	if (stores_init(stores, options->cache_dir, &err))
		return complain("%s", err.text);
	return EXIT_SUCCESS;
}

int read_catalog(struct catalog *catalog, const struct stores *stores)
{
	int status = EXIT_SUCCESS;
	struct error err;

	for (size_t i = 0; i < stores->count; i++) {
		if (catalog_add_store(catalog, stores, &stores->list[i], &err))
			status = complain("%s", err.text);
	}
	return status;
}
