// SPDX-License-Identifier: GPL-2.0-only

#include <inttypes.h>

#include "model/flow.h"
#include "output/json.h"
#include "output/perfetto.h"

/* Above any real process, so that a trace of the kernel can be laid alongside. */
#define HOST_PID 5000000U
#define THREADS 8

enum thread { THREAD_EVENTS, THREAD_EPISODES, THREAD_GAPS = THREAD_EPISODES + ACTIVITY_COUNT };

struct trace_event {
	/* 'M' names, 'C' is a level, 'X' lasts, 'i' is an instant, and 'b' lasts until its 'e'. */
	char phase;
	uint32_t pid;
	unsigned int thread;
	uint64_t time_ns;
	const char *name;
	uint64_t duration_ns, serial;
	const struct field *args;
	size_t arg_count;
};

#define ARGS(array) .args = (array), .arg_count = G_N_ELEMENTS(array)

static uint32_t pid_of(uint32_t index)
{
	return HOST_PID + (index + 1) * THREADS;
}

/* From an integer: a double would round the times of a host that has long been up. */
static void put_us(struct line *line, uint64_t ns)
{
	line->at = digits_put_fixed(line_room(line, DIGITS_ROOM), ns, 3);
}

static void put_event(FILE *file, const struct trace_event *event)
{
	struct line line;

	line_begin(&line, file);
	line_text(&line, ",\n{\"ph\":\"");
	line_char(&line, event->phase);
	line_text(&line, "\",\"pid\":");
	line_number(&line, event->pid);
	line_text(&line, ",\"tid\":");
	line_number(&line, event->pid + event->thread);
	line_text(&line, ",\"ts\":");
	put_us(&line, event->time_ns);
	line_text(&line, ",\"name\":");
	json_put_string(&line, event->name);
	if (event->phase == 'X') {
		line_text(&line, ",\"dur\":");
		put_us(&line, event->duration_ns);
	} else if (event->phase == 'i') {
		line_text(&line, ",\"s\":\"t\"");
	} else if (event->serial) {
		line_text(&line, ",\"cat\":\"send\",\"id2\":{\"local\":");
		line_number(&line, event->serial);
		line_char(&line, '}');
	}
	if (event->args) {
		line_text(&line, ",\"args\":");
		json_put_object(&line, event->args, event->arg_count);
	}
	line_char(&line, '}');
	line_flush(&line);
}

static void put_name(FILE *file, const char *what, uint32_t pid, unsigned int thread,
		     const char *name)
{
	const struct field args[] = { field_text("name", nullptr, name) };

	put_event(file, &(struct trace_event){ 'M', pid, thread, 0, what, ARGS(args) });
}

void perfetto_begin(FILE *file, const struct header *header)
{
	g_autofree char *name = g_strconcat("ibscope on ", header->host, nullptr);

	fprintf(file,
		"{\"traceEvents\":[\n{\"ph\":\"M\",\"pid\":%u,\"tid\":%u,\"ts\":0,"
		"\"name\":\"thread_name\",\"args\":{\"name\":\"findings\"}}",
		HOST_PID, HOST_PID);
	put_name(file, "process_name", HOST_PID, 0, name);
}

void perfetto_port(FILE *file, uint32_t index, const struct port *port)
{
	put_name(file, "process_name", pid_of(index), 0, port->name);
	put_name(file, "thread_name", pid_of(index), THREAD_EVENTS, "events");
	for (enum activity activity = 0; activity < ACTIVITY_COUNT; activity++) {
		g_autofree char *gaps = g_strconcat(activity_name(activity), " gaps", nullptr);

		put_name(file, "thread_name", pid_of(index), THREAD_EPISODES + activity,
			 activity_name(activity));
		put_name(file, "thread_name", pid_of(index), THREAD_GAPS + activity, gaps);
	}
}

void perfetto_level(FILE *file, uint32_t index, uint64_t time_ns, const char *name,
		    struct field value)
{
	put_event(file, &(struct trace_event){ 'C', pid_of(index), 0, time_ns, name, .args = &value,
					       .arg_count = 1 });
}

void perfetto_gap(FILE *file, uint32_t index, enum activity activity, struct span span)
{
	put_event(file,
		  &(struct trace_event){ 'X', pid_of(index), THREAD_GAPS + activity, span.start_ns,
					 "unknown", span.end_ns - span.start_ns });
}

void perfetto_episode(FILE *file, uint32_t index, const struct episode *episode)
{
	const char *name = episode->activity == ACTIVITY_STALL ? "stall" : "burst";
	const struct field args[] = {
		field_share("level", nullptr, episode->level),
		field_share("peak", nullptr, episode->peak),
		field_ns("resolution_ns", nullptr, episode->resolution_ns),
	};

	put_event(file, &(struct trace_event){
				'X', pid_of(index), THREAD_EPISODES + episode->activity,
				episode->start_ns, name, episode->duration_ns, ARGS(args) });
}

void perfetto_mark(FILE *file, uint32_t index, uint64_t time_ns, const char *name)
{
	put_event(file, &(struct trace_event){ 'i', pid_of(index), THREAD_EVENTS, time_ns, name });
}

void perfetto_finding(FILE *file, const struct finding *finding)
{
	const struct field args[] = {
		field_text("severity", nullptr, severity_name(finding->severity)),
		field_text("subject", nullptr, finding->subject),
		field_text("message", nullptr, finding->message),
		field_text("advice", nullptr, finding->advice),
	};

	put_event(file, &(struct trace_event){ 'i', HOST_PID, 0, finding->time_ns, finding->kind,
					       ARGS(args) });
}

/* Sends overlap without nesting, which only asynchronous events may. */
void perfetto_send(FILE *file, uint64_t serial, const struct ibscope_send_record *send)
{
	const uint64_t end_ns = send->time_ns + MAX(send->completion_ns, send->ack_ns);
	const struct flow_text name = flow_name(&send->id);
	const struct field args[] = {
		field_text("outcome", nullptr, tally_name(send->outcome)),
		field_count("length", nullptr, send->length),
		field_count("cpu", nullptr, send->cpu),
		field_count("depth", nullptr, send->depth),
		field_text("status", nullptr, send_status_name(send)),
		field_if(send->outcome <= IBSCOPE_TALLY_OFFLOADED,
			 field_ns("completion_ns", nullptr, send->completion_ns)),
		field_if(send->ack_ns, field_ns("ack_ns", nullptr, send->ack_ns)),
	};

	put_event(file, &(struct trace_event){ 'b', HOST_PID, 0, send->time_ns, name.s,
					       .serial = serial, ARGS(args) });
	put_event(file,
		  &(struct trace_event){ 'e', HOST_PID, 0, end_ns, name.s, .serial = serial });
}

void perfetto_end(FILE *file, const struct header *header, bool is_incomplete)
{
	fprintf(file,
		"\n],\"metadata\":{\"clock-domain\":\"LINUX_CLOCK_MONOTONIC\","
		"\"realtime_offset_ns\":\"%" PRId64 "\",\"incomplete\":%s}}\n",
		header->realtime_offset_ns, is_incomplete ? "true" : "false");
}
