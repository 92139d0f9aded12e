// SPDX-License-Identifier: MIT
#include "tools/entries/report.h"

void key_to_json(json_object *to, const struct key *key)
{
	const struct build_id *id = &key->build_id;
	char hex[HEX_SIZE(BUILD_ID_MAX)];

	json_add_text(to, "build_id", id->size ? hex_format(hex, id->bytes, id->size) : NULL);
	if (key_has_btf(key))
		json_add_text(to, "btf_hash",
			      hex_format(hex, key->btf.bytes, sizeof(key->btf.bytes)));
}

void entry_to_json(json_object *to, const struct entry *entry)
{
	json_add_text(to, "release", entry && *entry->release ? entry->release : NULL);
	if (!entry)
		return;
	json_add_number(to, "modules", entry_module_count(entry));
	json_add_number(to, "revision", entry->revision);
	json_add_number(to, "omitted_enumerators", entry_omitted_enumerators(entry));
}

void time_to_json(json_object *to, const char *key, time_t time)
{
	if (time)
		json_add_signed(to, key, time);
	else
		json_add_text(to, key, NULL);
}

const char *time_format(char out[TIME_TEXT_SIZE], time_t time)
{
	struct tm local;

	if (!time || !localtime_r(&time, &local) || !strftime(out, TIME_TEXT_SIZE, "%F %R", &local))
		return "never";
	return out;
}
