/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef IBSCOPE_OUTPUT_PAGE_H
#define IBSCOPE_OUTPUT_PAGE_H

#include <stdio.h>

enum slot_type {
	/* Any bytes, which come out as text: in an element, or in a quoted attribute. */
	SLOT_TEXT,
	/* A JSON document, for a <script type="application/json">. */
	SLOT_JSON,
	/* An asset, or markup whose names have been through page_escape(). */
	SLOT_MARKUP,
};

/* What a template's {{name}} stands for. */
struct page_slot {
	const char *name;
	enum slot_type type;
	const char *value;
};

/* @slots end with an empty one. */
void page_write(FILE *file, const char *template, const struct page_slot *slots);
/* @text as SLOT_TEXT would write it, for the caller to free. */
char *page_escape(const char *text);

#endif /* IBSCOPE_OUTPUT_PAGE_H */
