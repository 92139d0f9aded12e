// SPDX-License-Identifier: MIT
#include "cache/update/context.h"

int context_init(struct context *context, const char *cache_dir, const struct log *log,
		 struct error *err)
{
	*context = (struct context){ .log = *log };
	settings_load(&context->settings, log);
	return context->settings.off_by ? 0 : stores_init(&context->stores, cache_dir, err);
}

void context_free(struct context *context)
{
	stores_free(&context->stores);
}
