// SPDX-License-Identifier: GPL-2.0-only

#include <inttypes.h>
#include <math.h>

#include "analysis/diagnosis.h"
#include "model/units.h"

/* Shares of a shorter run say too little to be worth interrupting it. */
#define SETTLE_NS (2 * NS_PER_S - 100 * NS_PER_MS)
#define FLOWS_PER_CAUSE 10
#define SPARE_PATIENTS (IBSCOPE_FLOWS_MAX / 4)

struct patient {
	struct symptoms symptoms;
	struct total reported[CAUSE_COUNT];
	struct total weight;
	/* Of a flow with ports: the patient that stands for all between its two addresses. */
	struct patient *pair;
	/* Of a pair: how many of its flows have symptoms. */
	uint64_t flows;
	/* Of a flow: its count when last weighed. Of a pair: the sum of its flows'. */
	uint64_t counted[CAUSE_COUNT];
	/* It has been named, or is among the worst and may be. */
	bool is_kept;
};

struct record_of_health {
	struct flow_key key;
	uint64_t completions;
};

/* The key's size class is otherwise unused here. */
static struct flow_key pair_key(struct ibscope_flow_id id)
{
	id.src_port = id.dst_port = 0;
	return (struct flow_key){ id, .size_class = 1 };
}

static bool is_pair(const struct patient *patient)
{
	return patient->symptoms.key.size_class;
}

void diagnosis_init(struct diagnosis *diagnosis, const struct finding_sink *sink, double wait_bytes)
{
	*diagnosis = (struct diagnosis){
		.sink = sink,
		.carriers.wait_bytes = wait_bytes,
		.patients = g_hash_table_new_full(flow_key_hash, flow_key_equal, nullptr, g_free),
		.healthy = g_hash_table_new_full(flow_key_hash, flow_key_equal, g_free, nullptr),
		.changed = g_hash_table_new(nullptr, nullptr),
	};
}

void diagnosis_clear(struct diagnosis *diagnosis)
{
	carriers_clear(&diagnosis->carriers);
	g_clear_pointer(&diagnosis->changed, g_hash_table_unref);
	g_clear_pointer(&diagnosis->healthy, g_hash_table_unref);
	g_clear_pointer(&diagnosis->patients, g_hash_table_unref);
}

void diagnosis_restart(struct diagnosis *diagnosis)
{
	const uint64_t now_ns = diagnosis->now_ns;

	diagnosis_clear(diagnosis);
	diagnosis_init(diagnosis, diagnosis->sink, diagnosis->carriers.wait_bytes);
	diagnosis_tick(diagnosis, now_ns);
}

static void note_health(struct diagnosis *diagnosis, const struct flow_key *key,
			const struct flow_report *report)
{
	struct record_of_health *record = g_hash_table_lookup(diagnosis->healthy, key);

	if (!record) {
		if (g_hash_table_size(diagnosis->healthy) == 2 * IBSCOPE_FLOWS_MAX)
			g_hash_table_remove_all(diagnosis->healthy);
		record = g_new(struct record_of_health, 1);
		*record = (struct record_of_health){ *key };
		g_hash_table_add(diagnosis->healthy, record);
	}
	record->completions += symptoms_count_completions(report);
}

static struct patient *admit(struct diagnosis *diagnosis, const struct flow_key *key)
{
	const struct record_of_health *record = g_hash_table_lookup(diagnosis->healthy, key);
	struct patient *patient = g_new0(struct patient, 1);

	patient->symptoms.key = *key;
	patient->symptoms.completions = record ? record->completions : 0;
	g_hash_table_remove(diagnosis->healthy, key);
	g_hash_table_insert(diagnosis->patients, &patient->symptoms.key, patient);
	return patient;
}

/* Returns NULL for one that has shown nothing yet, or for which there is no room. */
static struct patient *take_as(struct diagnosis *diagnosis, struct flow_key key,
			       const struct flow_report *report, bool has_symptoms)
{
	struct patient *patient = g_hash_table_lookup(diagnosis->patients, &key);

	if (!patient &&
	    (!has_symptoms || g_hash_table_size(diagnosis->patients) == IBSCOPE_FLOWS_MAX)) {
		note_health(diagnosis, &key, report);
		return nullptr;
	}
	patient = patient ?: admit(diagnosis, &key);
	symptoms_take(&patient->symptoms, report);
	g_hash_table_add(diagnosis->changed, patient);
	return patient;
}

void diagnosis_take(struct diagnosis *diagnosis, const struct flow_report *report)
{
	const struct ibscope_flow_id *id = &report->flow.id;
	const bool has_symptoms = symptoms_are_in(report);
	struct patient *pair = id->src_port || id->dst_port ?
				       take_as(diagnosis, pair_key(*id), report, has_symptoms) :
				       nullptr;
	struct patient *flow = take_as(diagnosis, (struct flow_key){ *id }, report, has_symptoms);

	if (pair && flow && !flow->pair) {
		flow->pair = pair;
		pair->flows++;
	}
}

static void report_patient(const struct diagnosis *diagnosis, const struct cause *cause,
			   const struct patient *patient)
{
	const struct ibscope_flow_record *flow = &patient->symptoms.flow;
	const struct ibscope_flow_id *id = &patient->symptoms.key.id;
	const struct flow_text src = flow_endpoint(id->src, id->src_port);
	const struct flow_text dst = flow_endpoint(id->dst, id->dst_port);
	const struct flow_text subject = flow_name(id);
	const struct total total = patient->weight;
	const double share =
		fmin((double)total.ns / (double)(diagnosis->now_ns - diagnosis->start_ns), 1);
	const struct field common[] = {
		field_text("src", nullptr, src.s),
		field_text("dst", nullptr, dst.s),
		field_text("netdev", nullptr, flow->netdev),
		field_if(flow->pid, field_text("process", nullptr, flow->comm)),
		field_if(flow->pid, field_count("pid", nullptr, flow->pid)),
		field_if(is_pair(patient), field_count("flows", nullptr, patient->flows)),
		field_count("count", nullptr, total.count),
		field_ns("lost_ns", nullptr, total.ns),
		field_share("share", nullptr, share),
	};
	g_autoptr(GArray) fields = g_array_new(false, false, sizeof(struct field));
	g_autoptr(GString) message = g_string_new(nullptr);
	struct finding finding = { cause->kind, cause->severity, diagnosis->now_ns, subject.s };

	g_array_append_vals(fields, common, G_N_ELEMENTS(common));
	if (flow->pid)
		g_string_printf(message, "%s (pid %u): ", flow->comm, flow->pid);
	if (is_pair(patient))
		g_string_append_printf(message, "over %" PRIu64 " flows, ", patient->flows);
	finding.advice =
		cause->explain(&patient->symptoms, total, &diagnosis->carriers, message, fields);
	if (total.ns)
		g_string_append_printf(message, "; %s of the run", units_percent(share).s);
	finding.evidence = &g_array_index(fields, struct field, 0);
	finding.evidence_count = fields->len;
	finding_raise(diagnosis->sink, &finding, "%s", message->str);
}

static int compare_worst_first(const void *a, const void *b)
{
	const struct patient *first = *(struct patient *const *)a,
			     *second = *(struct patient *const *)b;

	if (first->weight.ns != second->weight.ns)
		return first->weight.ns > second->weight.ns ? -1 : 1;
	if (first->weight.count != second->weight.count)
		return first->weight.count > second->weight.count ? -1 : 1;
	return memcmp(&first->symptoms.key, &second->symptoms.key, sizeof(struct flow_key));
}

/* A pair is one only if its flows, each alone, leave half of the trouble unsaid. */
static GPtrArray *sufferers(const struct diagnosis *diagnosis, GHashTable *among, size_t c)
{
	const uint64_t run_ns = diagnosis->now_ns - diagnosis->start_ns;
	GPtrArray *patients = g_ptr_array_new();
	struct patient *patient;
	GHashTableIter iterator;

	g_hash_table_iter_init(&iterator, among);
	while (g_hash_table_iter_next(&iterator, nullptr, (void **)&patient)) {
		const typeof(causes[c].weigh) weigh =
			is_pair(patient) ? causes[c].weigh_together : causes[c].weigh;

		patient->weight = weigh ? weigh(&patient->symptoms, run_ns) : (struct total){};
		if (patient->weight.count)
			g_ptr_array_add(patients, patient);
		if (patient->pair) {
			patient->pair->counted[c] += patient->weight.count - patient->counted[c];
			patient->counted[c] = patient->weight.count;
		}
	}
	for (guint i = patients->len; i--;) {
		patient = patients->pdata[i];
		if (is_pair(patient) && patient->weight.count < 2 * patient->counted[c])
			g_ptr_array_remove_index_fast(patients, i);
	}
	g_ptr_array_sort(patients, compare_worst_first);
	return patients;
}

static gboolean can_leave(void *key, void *data, void *context)
{
	const struct diagnosis *diagnosis = context;
	const struct patient *patient = data;

	return !is_pair(patient) && !patient->is_kept &&
	       !g_hash_table_contains(diagnosis->changed, patient);
}

/* Flows that have ended would otherwise fill the table, and leave later ones undiagnosed. */
static void make_room(struct diagnosis *diagnosis)
{
	const guint size = g_hash_table_size(diagnosis->patients);
	GPtrArray *patients[CAUSE_COUNT];

	if (size + SPARE_PATIENTS < IBSCOPE_FLOWS_MAX ||
	    size - g_hash_table_size(diagnosis->changed) < SPARE_PATIENTS)
		return;
	for (size_t c = 0; c < CAUSE_COUNT; c++) {
		patients[c] = sufferers(diagnosis, diagnosis->patients, c);
		for (guint i = 0; i < MIN(patients[c]->len, FLOWS_PER_CAUSE); i++)
			((struct patient *)patients[c]->pdata[i])->is_kept = true;
	}
	for (size_t c = 0; c < CAUSE_COUNT; c++) {
		for (guint i = 0; i < patients[c]->len; i++)
			diagnosis->left[c] += can_leave(nullptr, patients[c]->pdata[i], diagnosis);
		g_ptr_array_unref(patients[c]);
	}
	g_hash_table_foreach_remove(diagnosis->patients, can_leave, diagnosis);
}

void diagnosis_tick(struct diagnosis *diagnosis, uint64_t time_ns)
{
	diagnosis->start_ns = diagnosis->start_ns ? diagnosis->start_ns : time_ns;
	diagnosis->now_ns = time_ns;
	if (time_ns - diagnosis->start_ns < SETTLE_NS)
		return;
	for (size_t c = 0; c < CAUSE_COUNT; c++) {
		g_autoptr(GPtrArray) patients = nullptr;

		if (diagnosis->reported[c] == FLOWS_PER_CAUSE)
			continue;
		patients = sufferers(diagnosis, diagnosis->changed, c);
		for (guint i = 0; i < patients->len && diagnosis->reported[c] < FLOWS_PER_CAUSE;
		     i++) {
			struct patient *patient = patients->pdata[i];

			if (patient->reported[c].count)
				continue;
			report_patient(diagnosis, &causes[c], patient);
			patient->reported[c] = patient->weight;
			patient->is_kept = true;
			diagnosis->reported[c]++;
		}
	}
	make_room(diagnosis);
	g_hash_table_remove_all(diagnosis->changed);
}

static void finish_cause(struct diagnosis *diagnosis, size_t c)
{
	g_autoptr(GPtrArray) patients = sufferers(diagnosis, diagnosis->patients, c);
	const guint named = MIN(patients->len, FLOWS_PER_CAUSE);
	const uint64_t others = patients->len - named + diagnosis->left[c];

	for (guint i = 0; i < named; i++) {
		const struct patient *patient = patients->pdata[i];

		if (memcmp(&patient->reported[c], &patient->weight, sizeof(patient->weight)) != 0)
			report_patient(diagnosis, &causes[c], patient);
	}
	if (others)
		finding_raise(
			diagnosis->sink,
			&(struct finding){ causes[c].kind, causes[c].severity, diagnosis->now_ns,
					   "other flows",
					   .advice = "rtt's --address and --port narrow the view" },
			"%" PRIu64 " more flows show the same", others);
}

void diagnosis_finish(struct diagnosis *diagnosis)
{
	for (size_t c = 0; c < CAUSE_COUNT; c++)
		finish_cause(diagnosis, c);
}
