// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <stdio_ext.h>

#include "model/error.h"
#include "model/units.h"
#include "output/json.h"
#include "output/output.h"
#include "output/progress.h"
#include "output/table.h"
#include "output/text.h"

#define BUFFER_SIZE (1 << 16)

void output_open(struct output *output, FILE *file, enum output_format format)
{
	static char buffer[BUFFER_SIZE];

	*output = (struct output){ .file = file, .format = format, .time_digits = 3 };
	setvbuf(file, buffer, _IOFBF, sizeof(buffer));
}

static bool write_failed(GError **error)
{
	return error_set(error, "cannot write the results: %s", g_strerror(errno));
}

/* Leaves a table that is still gathering rows as it is. */
bool output_flush(struct output *output, GError **error)
{
	if ((__fpending(output->file) && fflush(output->file)) || ferror(output->file))
		return write_failed(error);
	return true;
}

bool output_close(struct output *output, GError **error)
{
	FILE *file = output->file;
	bool ok;

	if (!file)
		return true;
	table_end(output);
	ok = output_flush(output, error);
	output->file = nullptr;
	if (file != stdout && fclose(file) && ok)
		return write_failed(error);
	return ok;
}

void output_row(struct output *output, const char *type, const struct field *fields, size_t count)
{
	progress_clear();
	if (output->format == OUTPUT_JSON)
		json_line(output->file, type, fields, count);
	else if (output->format == OUTPUT_TEXT)
		table_add(output, type, fields, count);
}

void output_stream_row(struct output *output, const char *type, const struct field *fields,
		       size_t count)
{
	if (output->format == OUTPUT_TEXT)
		table_stream(output, type, fields, count);
	else
		output_row(output, type, fields, count);
}

[[gnu::format(printf, 3, 0)]]
static void put_line(FILE *file, const char *prefix, const char *format, va_list arguments)
{
	g_autofree char *text = g_strdup_vprintf(format, arguments);
	g_autofree char *safe = text_printable(text);

	progress_clear();
	fprintf(file, "%s%s\n", prefix, safe);
}

void output_line(struct output *output, const char *format, ...)
{
	va_list arguments;

	if (output->format == OUTPUT_JSON)
		return;
	table_end(output);
	va_start(arguments, format);
	put_line(output->format == OUTPUT_CSV ? stderr : output->file, "", format, arguments);
	va_end(arguments);
}

void output_blank_line(struct output *output)
{
	output_line(output, "%s", "");
}

void output_notice(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	put_line(stderr, "ibscope: ", format, arguments);
	va_end(arguments);
}

void output_header(struct output *output, const struct header *header)
{
	output->realtime_offset_ns = header->realtime_offset_ns;
	output->time_digits = header->interval_ns >= 10 * NS_PER_MS ? 3 : 6;
	if (output->format == OUTPUT_JSON)
		json_header(output->file, OUTPUT_SCHEMA, header);
}

void output_finding(struct output *output, const struct finding *finding)
{
	const struct field common[] = {
		field_text("kind", nullptr, finding->kind),
		field_text("severity", nullptr, severity_name(finding->severity)),
		field_time("time_ns", nullptr, finding->time_ns),
		field_text("subject", nullptr, finding->subject),
		field_text("message", nullptr, finding->message),
		field_text("advice", nullptr, finding->advice),
	};
	g_autoptr(GArray) fields = g_array_new(false, false, sizeof(struct field));

	if (output->format != OUTPUT_JSON) {
		output_line(output, "%s %s: %s: %s [%s]", text_time(output, finding->time_ns).s,
			    severity_name(finding->severity), finding->subject, finding->message,
			    finding->kind);
		output_line(output, "    %s", finding->advice);
		return;
	}
	g_array_append_vals(fields, common, G_N_ELEMENTS(common));
	g_array_append_vals(fields, finding->evidence, (guint)finding->evidence_count);
	json_line(output->file, "finding", &g_array_index(fields, struct field, 0), fields->len);
}
