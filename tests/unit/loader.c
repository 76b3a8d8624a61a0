// SPDX-License-Identifier: GPL-2.0-only
/* tests/packages/installed.sh provokes most of these complaints from a real modprobe. */

#include <glib.h>
#include <setjmp.h>
#include <stdint.h>

#include <cmocka.h>

#include "source/loader.h"

#define CANNOT_INSERT "modprobe: ERROR: could not insert 'ibscope': "

static void expect(const char *complaint, const char *pattern)
{
	g_autoptr(GError) error = nullptr;

	assert_false(loader_explain(complaint, &error));
	if (!g_pattern_match_simple(pattern, error->message))
		fail_msg("%s", error->message);
}

static void each_cause_has_its_remedy(void **state)
{
	expect("modprobe: FATAL: Module ibscope not found in directory /lib/modules/6.12.1\n",
	       "*not built for this kernel*dkms install ibscope/" IBSCOPE_VERSION "*");
	expect(CANNOT_INSERT "Key was rejected by service\n", "*Secure Boot*mokutil*");
	expect(CANNOT_INSERT "Operation not permitted\n", "*lockdown*signed*");
	expect(CANNOT_INSERT "Exec format error\n", "*another kernel*dkms remove*");
	expect("modprobe: ERROR: Error running install command 'false'\n" CANNOT_INSERT
	       "Invalid argument\n",
	       "*blocked*modprobe.d*");
	expect(CANNOT_INSERT "Invalid argument\n", "*symbol versions*dkms remove*");
}

static void an_unknown_complaint_is_passed_on_in_one_line(void **state)
{
	expect(CANNOT_INSERT "Cannot allocate memory\nmore\n", "*Cannot allocate memory); dmesg*");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_cause_has_its_remedy),
		cmocka_unit_test(an_unknown_complaint_is_passed_on_in_one_line),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
