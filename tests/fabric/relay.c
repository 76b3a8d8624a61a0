// SPDX-License-Identifier: GPL-2.0-only
/*
 * Preloaded between a program and libibumad, to add what ibsim lacks. A loss is
 * reported when its time-out ends, as by the kernel. Lines of ./rules add more:
 *
 *   delay MS                          every reply takes this long
 *   busy N                            the first N counter queries find the node busy
 *   class MASK MASK2                  ClassPortInfo's capabilities
 *   load LID PORT WORDS TICKS         data and wait a second; -1 ticks is a full counter
 *   errors LID PORT SYMBOL FEC        symbol errors and FEC corrections a second
 *   registers                         every node offers NVIDIA's registers, as 4X HDR
 *   split LID MODE                    that switch gives its SPLIT_MODE; others refuse
 *   locked                            vendor requests are lost, with no wait
 *   redirect LID QP                   that node's counters are on this queue pair
 *   patch ROUTE ATTRIBUTE PORT BYTE VALUE   changes an SMP's reply; ROUTE is as 0,1,3
 *   device NAME STATE LAYER MASK GUID       local ports, in place of ibsim's; state 0 is unreadable
 *
 * Each request is a line of ./mads: device, class, method, attribute, target, key,
 * the number then in flight, overall and to that target, and the P_Key's index.
 */

#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <infiniband/umad.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#define REAL(name) ((typeof(&name))dlsym(RTLD_NEXT, #name))
#define FLIGHTS 2048
#define RULES 1024
#define for_each_item(rule, word)                              \
	for (struct rule *rule = rules; rule->name[0]; rule++) \
		if (!strcmp(rule->name, word))

struct rule {
	char name[16], text[5][64];
	double value[5];
};

static struct flight {
	bool is_used, is_back, is_redirected;
	int fd, lid, port;
	char target[200];
	double sent, due;
	uint8_t packet[sizeof(struct ib_user_mad) + 256];
} flights[FLIGHTS];

static struct rule rules[RULES];
static char opened[2048][UMAD_CA_NAME_LEN];
static FILE *log_file;
static double start;
/* The kernel may still hold the transaction that was last answered. */
static uint64_t held;

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_REALTIME, &time);
	return time.tv_sec + time.tv_nsec / 1e9;
}

[[gnu::constructor]] static void load_rules(void)
{
	FILE *file = fopen("rules", "r");
	struct rule *rule = rules;
	char line[256];

	while (file && rule < rules + RULES - 1 && fgets(line, sizeof(line), file)) {
		if (sscanf(line, "%15s %63s %63s %63s %63s %63s", rule->name, rule->text[0],
			   rule->text[1], rule->text[2], rule->text[3], rule->text[4]) < 1)
			continue;
		for (int i = 0; i < 5; i++)
			rule->value[i] = strtod(rule->text[i], nullptr);
		rule++;
	}
	log_file = fopen("mads", "w");
	/* So that counters go on from one run to the next. */
	start = getenv("RELAY_START") ? atof(getenv("RELAY_START")) : now();
}

static struct rule *find(const char *name, const struct flight *flight)
{
	for_each_item(rule, name) {
		if (!flight || (rule->value[0] == flight->lid && rule->value[1] == flight->port))
			return rule;
	}
	return nullptr;
}

static uint64_t get(const uint8_t *at, int size)
{
	return size ? get(at, size - 1) << 8 | at[size - 1] : 0;
}

/* Stops at all-ones. */
static void put(uint8_t *at, int size, double value)
{
	uint64_t number =
		value < 0 || (size < 8 && value >= 1ULL << 8 * size) ? UINT64_MAX : (uint64_t)value;

	for (; size--; number >>= 8)
		at[size] = (uint8_t)number;
}

static void answer_vendor(const struct flight *flight, uint8_t *mad, double age)
{
	const struct rule *errors = find("errors", flight), *split = find("split", nullptr);
	const int attribute = get(mad + 16, 2), id = get(mad + 20, 4);
	uint8_t *reg = mad + 36;

	mad[3] = 0x81;
	if (attribute == 0x17) {
		mad[161] = 0x10;
	} else if (id == 0x5008 && reg[3] == 0x16 && !reg[4]) {
		put(reg + 8, 8, age * 1000);
		put(reg + 16, 8, age * 212.5e9);
		put(reg + 24, 8, errors ? age * errors->value[2] : 0);
		put(reg + 56, 8, errors ? age * errors->value[3] : 0);
		for (int kind = 0; kind < 3; kind++)
			put(reg + 0x6a + 4 * kind, 2, errors ? 0x0a03 : 0xff0f);
	} else if (id == 0x5031 && reg[7] == 0) {
		reg[0x25] = 13;
	} else if (id == 0x5031 && reg[7] == 3) {
		memcpy(reg + 0x1c, "Cable Maker     PART-200G       ", 32);
		sprintf((char *)reg + 0x44, "SN%dP%d", flight->lid, flight->port);
	} else if (id == 0x9024 && get(reg, 8) == 0x0040000808000100 && split &&
		   split->value[0] == flight->lid) {
		reg[15] = split->value[1];
	} else {
		mad[5] = 0x14;
	}
}

static void answer_redirect(const struct flight *flight, uint8_t *mad)
{
	mad[5] = 2;
	memset(mad + 64, 0, 192);
	put(mad + 64 + 28, 2, flight->lid);
	put(mad + 64 + 33, 3, find("redirect", nullptr)->value[1]);
	put(mad + 64 + 36, 4, 0x80010000);
}

static void change_counters(const struct flight *flight, uint8_t *mad, double age)
{
	const struct rule *load = find("load", flight), *errors = find("errors", flight);
	struct rule *class = find("class", nullptr), *busy = find("busy", nullptr);
	const int attribute = get(mad + 16, 2);
	uint8_t *data = mad + 64;

	if (busy && busy->value[0]-- > 0)
		mad[5] = 1;
	if (attribute == 0x01 && class) {
		put(data + 2, 2, class->value[0]);
		put(data + 4, 4, class->value[1] * 32);
	}
	if (attribute == 0x12 && load)
		put(data + 40, 4, age * load->value[3]);
	if (attribute == 0x12 && errors)
		put(data + 4, 2, age * errors->value[2]);
	/* Where the wide errors and wait would be, ibsim leaves rubbish. */
	if (attribute == 0x1d)
		memset(data + 72, 0, 120);
	if (attribute == 0x1d && load) {
		put(data + 8, 8, age * load->value[2]);
		put(data + 168, 8, age * load->value[3]);
	}
	if (attribute == 0x1d && errors)
		put(data + 72, 8, age * errors->value[2]);
	if (attribute == 0x1f)
		put(data + 44, 4, errors ? age * errors->value[3] : 0);
}

static void change_smp(const struct flight *flight, uint8_t *mad)
{
	if (get(mad + 16, 2) == 0x15)
		mad[64 + 21] = (mad[64 + 21] & ~0x10) | (find("registers", nullptr) ? 0x10 : 0);
	for_each_item(rule, "patch") {
		if (!strcmp(rule->text[0], flight->target) && rule->value[1] == get(mad + 16, 2) &&
		    rule->value[2] == get(mad + 20, 4))
			mad[64 + (int)rule->value[3]] = (uint8_t)rule->value[4];
	}
}

static void log_request(const struct flight *flight, const uint8_t *mad)
{
	int overall = 0, same = 0;

	for (const struct flight *other = flights; other < flights + FLIGHTS; other++) {
		overall += other->is_used;
		same += other->is_used && !strcmp(other->target, flight->target);
	}
	fprintf(log_file, "%s %#x %#x %#x %s %#llx %d %d %d\n", opened[flight->fd], mad[1], mad[3],
		(int)get(mad + 16, 2), flight->target, (unsigned long long)get(mad + 24, 8),
		overall, same, umad_get_pkey((void *)flight->packet));
}

int umad_send(int fd, int agent, void *packet, int length, int timeout_ms, int retries)
{
	const uint8_t *mad = umad_get_mad(packet);
	const struct rule *redirect = find("redirect", nullptr);
	struct flight *flight = flights;
	int used;

	if (get(mad + 12, 4) == held)
		return -EIO;
	while (flight->is_used)
		flight++;
	*flight = (struct flight){ .is_used = true, .fd = fd, .sent = now() };
	flight->due = flight->sent + timeout_ms * (retries + 1) / 1e3;
	flight->lid = be16toh(umad_get_mad_addr(packet)->lid);
	flight->port = mad[mad[1] == 0x0a ? 37 : 65];
	used = sprintf(flight->target, "%d", mad[1] == 0x81 ? 0 : flight->lid);
	for (int hop = 1; mad[1] == 0x81 && hop <= mad[7]; hop++)
		used += sprintf(flight->target + used, ",%d", mad[128 + hop]);
	memcpy(flight->packet, packet, umad_size() + 256);
	log_request(flight, mad);
	if (mad[1] == 0x04 && redirect && redirect->value[0] == flight->lid) {
		flight->is_redirected =
			be32toh(umad_get_mad_addr(packet)->qpn) != redirect->value[1];
		umad_get_mad_addr(packet)->qpn = htobe32(1);
	}
	if (mad[1] != 0x0a && get(mad + 16, 2) != 0x1f)
		return REAL(umad_send)(fd, agent, packet, length, timeout_ms, retries);
	flight->is_back = true;
	flight->due = flight->sent;
	if (mad[1] == 0x0a && find("locked", nullptr))
		((struct ib_user_mad *)flight->packet)->status = ETIMEDOUT;
	return 0;
}

static void collect(int fd)
{
	const struct rule *delay = find("delay", nullptr);
	uint8_t packet[sizeof(flights->packet)];
	int length = 256;

	while (REAL(umad_recv)(fd, packet, &length, 0) >= 0) {
		struct flight *flight = flights;

		while (!flight->is_used || flight->is_back ||
		       memcmp((char *)umad_get_mad(flight->packet) + 12,
			      (char *)umad_get_mad(packet) + 12, 4))
			flight++;
		memcpy(flight->packet, packet, sizeof(packet));
		flight->is_back = true;
		if (!umad_status(packet))
			flight->due = flight->sent + (delay ? delay->value[0] / 1e3 : 0);
	}
}

static struct flight *next_back(int fd)
{
	struct flight *next = nullptr;

	collect(fd);
	for (struct flight *flight = flights; flight < flights + FLIGHTS; flight++) {
		if (flight->is_used && flight->is_back && flight->fd == fd &&
		    (!next || flight->due < next->due))
			next = flight;
	}
	return next && next->due <= now() ? next : nullptr;
}

int umad_poll(int fd, int timeout_ms)
{
	const double end = now() + timeout_ms / 1e3;

	while (!next_back(fd)) {
		if (timeout_ms >= 0 && now() >= end)
			return -ETIMEDOUT;
		REAL(umad_poll)(fd, 1);
	}
	return 0;
}

/* Counters are as they were midway through the query, however late the machine runs. */
int umad_recv(int fd, void *packet, int *length, int timeout_ms)
{
	struct flight *flight = umad_poll(fd, timeout_ms) ? nullptr : next_back(fd);
	uint8_t *mad;
	double age;

	if (!flight)
		return -(errno = timeout_ms ? ETIMEDOUT : EAGAIN);
	mad = umad_get_mad(flight->packet);
	age = (flight->sent + now()) / 2 - start;
	held = get(mad + 12, 4);
	if (flight->is_redirected)
		answer_redirect(flight, mad);
	else if (mad[1] == 0x0a)
		answer_vendor(flight, mad, age);
	else if (mad[1] == 0x04)
		change_counters(flight, mad, age);
	else
		change_smp(flight, mad);
	memcpy(packet, flight->packet, umad_size() + 256);
	flight->is_used = false;
	return 0;
}

struct umad_device_node *umad_get_ca_device_list(void)
{
	struct umad_device_node *head = nullptr;

	for_each_item(rule, "device") {
		struct umad_device_node *node = malloc(sizeof(*node));

		*node = (struct umad_device_node){ head, rule->text[0] };
		head = node;
	}
	return head ?: REAL(umad_get_ca_device_list)();
}

int umad_get_ca(const char *name, umad_ca_t *ca)
{
	for_each_item(rule, "device") {
		if (strcmp(name, rule->text[0]))
			continue;
		if (!rule->value[1])
			return -EIO;
		*ca = (umad_ca_t){ .numports = 1, .ports[1] = malloc(sizeof(umad_port_t)) };
		*ca->ports[1] = (umad_port_t){ .portnum = 1,
					       .state = rule->value[1],
					       .capmask = htobe32(rule->value[3]),
					       .port_guid = rule->value[4] };
		snprintf(ca->ports[1]->ca_name, UMAD_CA_NAME_LEN, "%.19s", name);
		snprintf(ca->ports[1]->link_layer, UMAD_CA_NAME_LEN, "%.19s", rule->text[2]);
		return 0;
	}
	return REAL(umad_get_ca)(name, ca);
}

int umad_open_port(const char *name, int port)
{
	const int fd = REAL(umad_open_port)("ibsim0", 0);

	if (fd >= 0)
		snprintf(opened[fd], UMAD_CA_NAME_LEN, "%.19s", name ?: "ibsim0");
	return fd;
}
