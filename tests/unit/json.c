// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>
#include <math.h>
#include <setjmp.h>
#include <stdint.h>

#include <cmocka.h>

#include "output/json.h"

static char *line_of(const struct field *fields, size_t count)
{
	char *text;
	size_t size;
	FILE *file = open_memstream(&text, &size);

	json_line(file, "t", fields, count);
	fclose(file);
	return text;
}

static void fields_nest_in_any_order_and_absent_ones_are_left_out(void **state)
{
	const struct field fields[] = {
		field_real("a.nan", nullptr, NAN),
		field_count("a.x", nullptr, UINT64_MAX),
		field_bool("ab.x", nullptr, true),
		field_text("none", nullptr, nullptr),
		field_if(false, field_count("c.x", nullptr, 1)),
		field_count(nullptr, "TITLE", 1),
		field_names("names", nullptr, ((const char *[]){ "\"\\/", "\033é\xff", nullptr })),
		field_guid("a.y.z", nullptr, 0xab),
	};
	g_autofree char *line = line_of(fields, G_N_ELEMENTS(fields));

	assert_string_equal(line, "{\"type\":\"t\",\"a\":{\"x\":18446744073709551615,"
				  "\"y.z\":\"0x00000000000000ab\"},\"ab\":{\"x\":true},"
				  "\"names\":[\"\\\"\\\\/\",\"\\u001bé\uFFFD\"]}\n");
}

static void a_line_may_outgrow_its_buffer_at_any_place(void **state)
{
	for (size_t length = 0; length < LINE_SIZE + 8; length++) {
		g_autofree char *text = g_strnfill(length, 'x');
		const struct field fields[] = { field_text("a", nullptr, text),
						field_count("b", nullptr, length),
						field_real("c", nullptr, -1e-300) };
		g_autofree char *line = line_of(fields, G_N_ELEMENTS(fields));
		g_autofree char *expected = g_strdup_printf(
			"{\"type\":\"t\",\"a\":\"%s\",\"b\":%zu,\"c\":-1e-300}\n", text, length);

		assert_string_equal(line, expected);
	}
}

static void assert_as_printf(double real)
{
	g_autofree char *line = line_of(&field_real("r", nullptr, real), 1);
	g_autofree char *expected = g_strdup_printf("{\"type\":\"t\",\"r\":%.10g}\n", real);

	assert_string_equal(line, expected);
}

static void reals_come_out_as_from_printf(void **state)
{
	static const double edges[] = {
		0, 1, 0.1, 1e-4, 100, 0.99999999999, 999999999.99, 1e9, -1
	};
	g_autoptr(GRand) dice = g_rand_new_with_seed(1);

	for (size_t i = 0; i < G_N_ELEMENTS(edges); i++)
		assert_as_printf(edges[i]);
	for (int i = 0; i < 10000; i++)
		assert_as_printf(pow(10, g_rand_double_range(dice, -6, 12)));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(fields_nest_in_any_order_and_absent_ones_are_left_out),
		cmocka_unit_test(a_line_may_outgrow_its_buffer_at_any_place),
		cmocka_unit_test(reals_come_out_as_from_printf),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
