// SPDX-License-Identifier: GPL-2.0-only
/* A fabric file that is cut anywhere is refused, or loses nothing of the topology. */

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "format/lines.h"
#include "format/saved.h"
#include "format/snapshot.h"
#include "model/census.h"
#include "model/panel.h"

static struct fabric *parse_part(GBytes *bytes, size_t size, GError **error)
{
	g_autoptr(GBytes) part = g_bytes_new(g_bytes_get_data(bytes, nullptr), size);

	return saved_parse(part, PARTS_ALL, error);
}

static void cut_everywhere(GBytes *bytes, size_t step)
{
	struct fabric *whole = saved_parse(bytes, PARTS_ALL, nullptr);
	const struct census expected = census_take(whole);

	assert_true(expected.links > 0);
	for (size_t size = 1; size < g_bytes_get_size(bytes); size += step) {
		g_autoptr(GError) error = nullptr;
		struct fabric *part = parse_part(bytes, size, &error);

		if (part) {
			const struct census census = census_take(part);

			assert_memory_equal(&census, &expected, sizeof(census));
			fabric_free(part);
		} else {
			assert_true(g_str_has_prefix(error->message, "line "));
		}
	}
	fabric_free(whole);
}

static void test_cut_topology(void **state)
{
	g_autoptr(GBytes) bytes = lines_load("tests/fabric/mixed.topo", nullptr);

	cut_everywhere(bytes, 1);
}

static void test_cut_db_csv(void **state)
{
	g_autoptr(GBytes) bytes = lines_load("tests/fabric/small.db_csv", nullptr);

	cut_everywhere(bytes, 1);
}

static void test_cut_snapshot(void **state)
{
	g_autoptr(GBytes) source = lines_load("tests/fabric/small.db_csv", nullptr);
	struct fabric *fabric = saved_parse(source, PARTS_ALL, nullptr);
	g_autoptr(GBytes) bytes = nullptr;
	char *text;
	size_t size;
	FILE *file = open_memstream(&text, &size);

	snapshot_write(file, fabric);
	fclose(file);
	fabric_free(fabric);
	bytes = g_bytes_new_take(text, size);
	cut_everywhere(bytes, 13);
}

static void test_panel_labels(void **state)
{
	static const struct {
		uint32_t device;
		unsigned int ports, number, width;
		const char *label;
	} cases[] = {
		{ 0xd2f0, 41, 17, 4, "" },	  { 0xd2f0, 81, 33, 4, "17" },
		{ 0xd2f0, 81, 33, 2, "17/1" },	  { 0xd2f0, 81, 80, 2, "40/2" },
		{ 0xd2f0, 81, 81, 4, "" },	  { 0xd2f2, 65, 64, 4, "1/32/2" },
		{ 0xd2f2, 65, 65, 4, "" },	  { 0xd2f2, 129, 5, 4, "1/2/1" },
		{ 0xd2f2, 129, 8, 2, "1/2/2/2" }, { 0xcf08, 81, 2, 2, "" },
	};
	struct fabric *fabric = fabric_new();

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		struct node *node = fabric_add(fabric, i, NODE_SWITCH, cases[i].ports, nullptr);

		node->device = cases[i].device;
		node->ports[cases[i].number].rate.width = cases[i].width;
		assert_string_equal(panel_label(&node->ports[cases[i].number]).s, cases[i].label);
	}
	fabric_free(fabric);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_cut_topology),
		cmocka_unit_test(test_cut_db_csv),
		cmocka_unit_test(test_cut_snapshot),
		cmocka_unit_test(test_panel_labels),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
