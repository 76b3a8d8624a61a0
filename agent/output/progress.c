// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>
#include <stdio.h>
#include <unistd.h>

#include "output/progress.h"

#define BAR "##############################"
#define BAR_WIDTH ((int)sizeof(BAR) - 1)
#define ERASE_LINE "\r\033[K"

static bool is_shown;

void progress_show(double share, const char *text)
{
	is_shown = isatty(STDERR_FILENO);
	if (is_shown)
		fprintf(stderr, ERASE_LINE "[%-*.*s] %s", BAR_WIDTH,
			(int)(CLAMP(share, 0, 1) * BAR_WIDTH), BAR, text);
}

void progress_clear(void)
{
	if (is_shown)
		fputs(ERASE_LINE, stderr);
	is_shown = false;
}
