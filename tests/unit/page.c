// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>
#include <setjmp.h>
#include <stdint.h>

#include <cmocka.h>

#include "output/page.h"

static char *fill(const char *template, enum slot_type type, const char *value)
{
	char *page;
	size_t size;
	FILE *file = open_memstream(&page, &size);

	page_write(file, template, (const struct page_slot[]){ { "a", type, value }, {} });
	fclose(file);
	return page;
}

static void text_stays_text(void **state)
{
	g_autofree char *page = fill("<p>{{a}}</p>", SLOT_TEXT, "<b>\"&{{a}}\xff\033");

	assert_string_equal(page, "<p>&lt;b&gt;&quot;&amp;{{a}}\\xff\\x1b</p>");
}

static void json_cannot_end_its_script(void **state)
{
	g_autofree char *page = fill("{{a}}", SLOT_JSON, "[\"</script><!--\"]");

	assert_string_equal(page, "[\"\\u003c/script>\\u003c!--\"]");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(text_stays_text),
		cmocka_unit_test(json_cannot_end_its_script),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
