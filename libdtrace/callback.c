// SPDX-License-Identifier: MIT
#include "libdtrace/callback.h"

#include <string.h>

#include "libdtrace/lock.h"

static void forward(void *arg, enum log_level level, const char *message)
{
	LOCK_SCOPE();
	const struct callback *callback = arg;

	callback->function(callback->arg,
			   level == LOG_LEVEL_WARN ? DTCACHE_LOG_WARN : DTCACHE_LOG_DEBUG, message);
}

struct log callback_log(struct callback *callback)
{
	return (struct log){ callback->function ? forward : NULL, callback };
}

static void hold(void *arg, enum log_level level, const char *message)
{
	struct deferred_log *deferred = arg;
	struct held_message held = { level, strdup(message) };

	if (held.text && vector_push(&deferred->messages, held))
		free(held.text);
}

void deferred_log_start(struct deferred_log *deferred, const struct context *context)
{
	*deferred = (struct deferred_log){ .context = *context, .destination = &context->log };
	if (context->log.callback)
		deferred->context.log = (struct log){ hold, deferred };
}

void deferred_log_flush(struct deferred_log *deferred)
{
	for_each(held, &deferred->messages) {
		deferred->destination->callback(deferred->destination->arg, held->level,
						held->text);
		free(held->text);
	}
	vector_free(&deferred->messages);
}
