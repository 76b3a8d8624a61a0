// SPDX-License-Identifier: GPL-2.0-only
/* Names are quoted once, when a port is described, and a sample only joins them to its numbers. */

#include <csv.h>

#include "output/json.h"
#include "output/samples.h"

/* Standard counters are numbered as ever, and hw counters follow them. */
struct column {
	uint32_t counter;
	/* Its place among the layout's names: quoted for JSON, and plain for CSV. */
	uint32_t start, length;
};

struct layout {
	GString *prefix;
	/* In one piece, as many ports would otherwise keep missing the cache. */
	GString *names;
	GArray *columns;
	/* For each column of the CSV file, which of ours, from 1; 0 if none. */
	GArray *csv_places;
};

struct sample_writer {
	struct output *output;
	struct layout layouts[PORTS_MAX];
	GPtrArray *csv_names;
	bool has_csv_header;
};

static inline void put(struct line *line, const GString *text)
{
	line_put(line, text->str, text->len);
}

/* A spreadsheet runs a cell that starts like a formula, unless a quote leads it. */
static void append_csv(GString *line, const char *text)
{
	g_autofree char *cell =
		g_strconcat(*text && strchr("=+-@\t\r", *text) ? "'" : "", text, nullptr);
	const size_t start = line->len, length = strlen(cell);

	if (!strpbrk(cell, ",\"\r\n")) {
		g_string_append(line, cell);
		return;
	}
	g_string_set_size(line, start + csv_write(nullptr, 0, cell, length));
	csv_write(line->str + start, line->len - start, cell, length);
}

static void layout_clear(struct layout *layout)
{
	if (!layout->prefix)
		return;
	g_string_free(layout->prefix, true);
	g_string_free(layout->names, true);
	g_array_unref(layout->columns);
	g_array_unref(layout->csv_places);
}

static void add_column(struct sample_writer *writer, struct layout *layout, uint32_t counter,
		       const char *name)
{
	g_autofree char *key =
		writer->output->format == OUTPUT_CSV ? g_strdup(name) : json_quote(name);
	const struct column column = { counter, (uint32_t)layout->names->len,
				       (uint32_t)strlen(key) };
	guint place;

	g_string_append(layout->names, key);
	g_array_append_val(layout->columns, column);
	if (writer->output->format != OUTPUT_CSV)
		return;
	if (!g_ptr_array_find_with_equal_func(writer->csv_names, name, g_str_equal, &place)) {
		if (writer->has_csv_header) {
			output_notice("%s came too late for a column; use --json to get it", name);
			return;
		}
		place = writer->csv_names->len;
		g_ptr_array_add(writer->csv_names, g_strdup(name));
	}
	if (layout->csv_places->len <= place)
		g_array_set_size(layout->csv_places, place + 1);
	g_array_index(layout->csv_places, guint, place) = layout->columns->len;
}

void sample_writer_describe(struct sample_writer *writer, uint32_t index, const struct port *port,
			    const struct selection *selection)
{
	struct layout *layout = &writer->layouts[index];
	g_autofree char *name = json_quote(port->name);

	layout_clear(layout);
	*layout = (struct layout){
		.prefix = g_string_new(nullptr),
		.names = g_string_new(nullptr),
		.columns = g_array_new(false, false, sizeof(struct column)),
		.csv_places = g_array_new(false, true, sizeof(guint)),
	};
	if (writer->output->format == OUTPUT_CSV)
		append_csv(layout->prefix, port->name);
	else
		g_string_printf(layout->prefix, "{\"type\":\"sample\",\"port\":%s", name);

	for_each_counter(counter, selection->counters)
		add_column(writer, layout, counter, counter_table[counter].name);
	for (uint32_t i = 0; i < port->hw_count; i++) {
		if (selection->hw[i])
			add_column(writer, layout, COUNTER_COUNT + i, port->hw_names[i]);
	}
}

static bool value_of(const struct sample *sample, uint32_t counter, uint64_t *value)
{
	if (counter < COUNTER_COUNT) {
		*value = sample->value[counter];
		return sample->present & COUNTER_BIT(counter);
	}
	counter -= COUNTER_COUNT;
	*value = counter < sample->hw_count ? sample->hw[counter] : HW_ABSENT;
	return *value != HW_ABSENT;
}

/* The columns that are in @counters, or whose place in @hw is set; NULL if none. */
static GString *names_of(const struct layout *layout, uint32_t counters, const bool *hw,
			 bool is_json)
{
	GString *names = nullptr;

	for (guint i = 0; (counters || hw) && i < layout->columns->len; i++) {
		const struct column *column = &g_array_index(layout->columns, struct column, i);

		if (column->counter < COUNTER_COUNT ? !(counters & COUNTER_BIT(column->counter)) :
						      !hw || !hw[column->counter - COUNTER_COUNT])
			continue;
		names = names ? g_string_append_c(names, is_json ? ',' : ' ') :
				g_string_new(nullptr);
		g_string_append_len(names, layout->names->str + column->start, column->length);
	}
	return names;
}

static void put_json_names(struct line *line, const char *start, const GString *names)
{
	if (!names)
		return;
	line_text(line, start);
	put(line, names);
	line_char(line, ']');
}

static void put_json(struct line *line, const struct layout *layout, const struct sample *sample)
{
	bool is_first = true;
	uint64_t value;

	line_text(line, ",\"time_ns\":");
	line_number(line, sample->time_ns);
	line_text(line, ",\"read_ns\":");
	line_number(line, sample->read_ns);
	line_text(line, ",\"counters\":{");
	for (guint i = 0; i < layout->columns->len; i++) {
		const struct column *column = &g_array_index(layout->columns, struct column, i);

		if (!value_of(sample, column->counter, &value))
			continue;
		if (!is_first)
			line_char(line, ',');
		line_put(line, layout->names->str + column->start, column->length);
		line_char(line, ':');
		line_number(line, value);
		is_first = false;
	}
	line_char(line, '}');
}

static void put_csv_names(struct line *line, const GString *names)
{
	g_autoptr(GString) cell = nullptr;

	line_char(line, ',');
	if (!names)
		return;
	cell = g_string_new(nullptr);
	append_csv(cell, names->str);
	put(line, cell);
}

static void put_csv(struct line *line, const struct layout *layout, guint column_count,
		    const struct sample *sample)
{
	uint64_t value;

	line_char(line, ',');
	line_number(line, sample->time_ns);
	line_char(line, ',');
	line_number(line, sample->read_ns);
	for (guint i = 0; i < column_count; i++) {
		const guint place = i < layout->csv_places->len ?
					    g_array_index(layout->csv_places, guint, i) :
					    0;

		line_char(line, ',');
		if (place &&
		    value_of(sample,
			     g_array_index(layout->columns, struct column, place - 1).counter,
			     &value))
			line_number(line, value);
	}
}

static void write_csv_header(struct sample_writer *writer)
{
	g_autoptr(GString) line = g_string_new("port,time_ns,read_ns");

	for (guint i = 0; i < writer->csv_names->len; i++)
		append_csv(g_string_append_c(line, ','), writer->csv_names->pdata[i]);
	fprintf(writer->output->file, "%s,saturated,reset\n", line->str);
	writer->has_csv_header = true;
}

void sample_writer_put(struct sample_writer *writer, uint32_t index, const struct sample *sample,
		       const struct delta *delta)
{
	const struct layout *layout = &writer->layouts[index];
	const bool is_json = writer->output->format == OUTPUT_JSON;
	g_autoptr(GString) saturated = names_of(layout, sample->saturated, nullptr, is_json);
	g_autoptr(GString) reset = names_of(
		layout, delta->reset, delta->has_hw_reset ? delta->hw_reset : nullptr, is_json);
	struct line line;

	if (!is_json && !writer->has_csv_header)
		write_csv_header(writer);
	line_begin(&line, writer->output->file);
	put(&line, layout->prefix);
	if (is_json) {
		put_json(&line, layout, sample);
		put_json_names(&line, ",\"saturated\":[", saturated);
		put_json_names(&line, ",\"reset\":[", reset);
		line_char(&line, '}');
	} else {
		put_csv(&line, layout, writer->csv_names->len, sample);
		put_csv_names(&line, saturated);
		put_csv_names(&line, reset);
	}
	line_end(&line);
}

struct sample_writer *sample_writer_new(struct output *output)
{
	struct sample_writer *writer = g_new0(struct sample_writer, 1);

	writer->output = output;
	writer->csv_names = g_ptr_array_new_with_free_func(g_free);
	return writer;
}

void sample_writer_free(struct sample_writer *writer)
{
	for (size_t i = 0; i < PORTS_MAX; i++)
		layout_clear(&writer->layouts[i]);
	g_ptr_array_unref(writer->csv_names);
	g_free(writer);
}
