// SPDX-License-Identifier: MIT
#include "libdtrace/result.h"

#include "cache/base/text.h"
#include "libdtrace/dtrace-cache.h"

static __thread char last_error[TEXT_ESCAPED_SIZE(sizeof(struct error))];

int public_result(int ret, const struct error *err)
{
	if (ret >= 0)
		return ret;
	text_escape(last_error, sizeof(last_error), err->text, TEXT_TERMINAL);
	errno = error_to_errno(ret);
	return negative_errno();
}

const char *dtcache_errmsg(void)
{
	return last_error;
}
