// SPDX-License-Identifier: MIT
/* Small parts that several others share: the binary search, the checksum and modules.dep. */
#include "cache/base/lower_bound.h"
#include "cache/entry/checksum.h"
#include "cache/source/modules_dep.h"
#include "test/support/harness.h"

static bool is_less(const void *items, size_t i, const void *key)
{
	return ((const int *)items)[i] < *(const int *)key;
}

static void lower_bound_agrees_with_a_linear_search(void **state)
{
	const int items[] = { 1, 3, 3, 3, 5, 7, 7 };

	for (size_t count = 0; count <= ARRAY_SIZE(items); count++) {
		for (int key = 0; key <= 8; key++) {
			size_t expected = 0;

			while (expected < count && items[expected] < key)
				expected++;
			assert_int_equal(lower_bound(items, count, &key, is_less), expected);
		}
	}
}

static void a_checksum_notices_a_change_to_any_byte_after_the_magic(void **state)
{
	uint8_t file[sizeof(struct checksum_header) + 5] = "MAGIC";

	checksum_write(file, sizeof(file));
	assert_true(checksum_is_valid(file, sizeof(file)));
	assert_false(checksum_is_valid(file, sizeof(file) - 1));
	for (size_t i = offsetof(struct checksum_header, checksum); i < sizeof(file); i++) {
		file[i] ^= 1;
		assert_false(checksum_is_valid(file, sizeof(file)));
		file[i] ^= 1;
	}
}

static void modules_dep_gives_the_path_that_starts_each_line(void **state)
{
	const char text[] = "kernel/dm-mod.ko.xz: kernel/needed.ko\n\nordered.ko\r\n/opt/far.ko:";
	cleanup(modules_dep_close) struct modules_dep dep = { 0 };
	char path[PATH_MAX];
	struct error err;

	write_file(MODULES_DEP, text, strlen(text));
	assert_int_equal(modules_dep_open(&dep, ".", MODULES_DEP, &err), 0);
	assert_int_equal(dep.files.count, 3);
	assert_true(modules_dep_find(&dep, "dm_mod", path));
	assert_string_equal(path, "./kernel/dm-mod.ko.xz");
	assert_true(modules_dep_find(&dep, "ordered", path));
	assert_string_equal(path, "./ordered.ko");
	assert_true(modules_dep_find(&dep, "far", path));
	assert_string_equal(path, "/opt/far.ko");
	assert_false(modules_dep_find(&dep, "needed", path));
}

RUN_TESTS(TEST(lower_bound_agrees_with_a_linear_search),
	  TEST(a_checksum_notices_a_change_to_any_byte_after_the_magic),
	  TEST(modules_dep_gives_the_path_that_starts_each_line))
