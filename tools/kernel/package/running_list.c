// SPDX-License-Identifier: MIT
#include "tools/kernel/package/running_list.h"

#include "tools/kernel/package/unwrap.h"

static object_reader *get_reader(void)
{
	return image_read_compressed;
}

int running_list_open(struct functions_request *out, const struct context *context,
		      struct error *err)
{
	*out = (struct functions_request){ .context = context, .get_reader = get_reader };
	return kernel_list_open(&out->list, err);
}

void running_list_close(struct functions_request *request)
{
	close_descriptor(&request->list.fd);
}
