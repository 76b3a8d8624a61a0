// SPDX-License-Identifier: GPL-2.0-only
/* The debugfs files that tests turn. README.md describes each. */

#include <linux/debugfs.h>
#include <linux/uaccess.h>

#include "simhca.h"

/* Both ways together stay below the 5 s after which IPoIB frees its buffers. */
#define MAX_DELAY_US USEC_PER_SEC
#define MAX_TIME_US (3600ULL * USEC_PER_SEC)
#define MAX_ERROR_RATE 1000000000

struct knob {
	const char *name;
	size_t offset;
	u64 min, max;
	void (*changed)(struct simhca_port *port); /* called locked */
};

/* What a file in one of the tables below stands for. */
struct knob_file {
	struct simhca_port *port;
	unsigned int row;
};

static struct dentry *root;

static void wedge_changed(struct simhca_port *port)
{
	if (!port->knobs.wedge)
		simhca_send_unwedge(port);
}

static void hang_changed(struct simhca_port *port)
{
	wake_up_all(&port->unhang);
}

#define KNOB(member, ...) { #member, offsetof(struct simhca_knobs, member), __VA_ARGS__ }

static const struct knob knobs[] = {
	KNOB(completion_delay_us, 0, MAX_DELAY_US),
	KNOB(fail_sends, 0, U64_MAX),
	KNOB(fail_status, IB_WC_LOC_LEN_ERR, IB_WC_GENERAL_ERR),
	KNOB(lose_sends, 0, U64_MAX),
	KNOB(wedge, 0, SIMHCA_WEDGE_STUCK, wedge_changed),
	KNOB(fault_min_bytes, 0, U32_MAX),

	KNOB(query_latency_us, 0, MAX_TIME_US),
	KNOB(query_jitter_us, 0, MAX_TIME_US),
	KNOB(query_hang, 0, 1, hang_changed),
	KNOB(query_refuse, 0, SIMHCA_REFUSE_STATUS),
	KNOB(query_refuse_attr, 0, U16_MAX),
	KNOB(refresh_us, 0, MAX_TIME_US, simhca_counters_refresh),
	KNOB(queries, 0, 0),
	KNOB(max_in_flight, 0, 0),
	KNOB(mlx5_quirks, 0, 1),
	KNOB(extended, 0, 1),
	KNOB(pma, 0, 1),

	KNOB(load_percent, 0, 100),
	KNOB(burst_us, 0, MAX_TIME_US),
	KNOB(burst_period_us, 0, MAX_TIME_US),
	KNOB(stall_us, 0, MAX_TIME_US),
	KNOB(stall_period_us, 0, MAX_TIME_US),
	KNOB(wait_bytes, 1, U16_MAX),
	KNOB(errors_per_s, 0, MAX_ERROR_RATE),
	KNOB(errors_per_tbit, 0, MAX_ERROR_RATE),

	KNOB(raw_per_tbit, 0, MAX_ERROR_RATE, simhca_phy_clear),
	KNOB(effective_per_tbit, 0, MAX_ERROR_RATE, simhca_phy_clear),
	KNOB(bad_lane, 0, 12, simhca_phy_clear),
	KNOB(plr_per_million, 0, 500000, simhca_phy_clear),
	KNOB(worst_block, 0, 15, simhca_phy_clear),
	KNOB(fec_mode, 0, U16_MAX),
	KNOB(fec_counters, 0, 2),
	KNOB(wide_counters, 0, 3),
	KNOB(old_firmware, 0, 1),
	KNOB(register_reads, 0, 0),
	KNOB(register_refusals, 0, 0),
};

/* Named as in sysfs. A 32-bit traffic counter is set with its 64-bit twin. */
static const char *const counter_names[SIMHCA_COUNTERS] = {
	[SIMHCA_SYMBOL_ERROR] = "symbol_error",
	[SIMHCA_LINK_ERROR_RECOVERY] = "link_error_recovery",
	[SIMHCA_LINK_DOWNED] = "link_downed",
	[SIMHCA_RCV_ERRORS] = "port_rcv_errors",
	[SIMHCA_RCV_REMOTE_PHYSICAL_ERRORS] = "port_rcv_remote_physical_errors",
	[SIMHCA_RCV_SWITCH_RELAY_ERRORS] = "port_rcv_switch_relay_errors",
	[SIMHCA_XMIT_DISCARDS] = "port_xmit_discards",
	[SIMHCA_XMIT_CONSTRAINT_ERRORS] = "port_xmit_constraint_errors",
	[SIMHCA_RCV_CONSTRAINT_ERRORS] = "port_rcv_constraint_errors",
	[SIMHCA_LOCAL_LINK_INTEGRITY_ERRORS] = "local_link_integrity_errors",
	[SIMHCA_BUFFER_OVERRUN_ERRORS] = "excessive_buffer_overrun_errors",
	[SIMHCA_VL15_DROPPED] = "VL15_dropped",
	[SIMHCA_XMIT_WAIT] = "port_xmit_wait",
	[SIMHCA_XMIT_DATA] = "port_xmit_data",
	[SIMHCA_RCV_DATA] = "port_rcv_data",
	[SIMHCA_XMIT_PACKETS] = "port_xmit_packets",
	[SIMHCA_RCV_PACKETS] = "port_rcv_packets",
	[SIMHCA_UNICAST_XMIT_PACKETS] = "unicast_xmit_packets",
	[SIMHCA_UNICAST_RCV_PACKETS] = "unicast_rcv_packets",
	[SIMHCA_MULTICAST_XMIT_PACKETS] = "multicast_xmit_packets",
	[SIMHCA_MULTICAST_RCV_PACKETS] = "multicast_rcv_packets",
};

static struct port_files {
	struct knob_file knobs[ARRAY_SIZE(knobs)];
	struct knob_file counters[SIMHCA_COUNTERS];
} port_files[2 * SIMHCA_MAX_PAIRS];

static u64 *knob_value(const struct knob_file *file)
{
	return (void *)&file->port->knobs + knobs[file->row].offset;
}

static int get_knob(void *data, u64 *value)
{
	*value = READ_ONCE(*knob_value(data));
	return 0;
}

static int set_knob(void *data, u64 value)
{
	const struct knob_file *file = data;
	const struct knob *knob = &knobs[file->row];
	struct simhca_cable *cable = file->port->cable;
	u64 paused;

	if (value < knob->min || value > knob->max)
		return -EINVAL;

	local_bh_disable();
	spin_lock_irq(&cable->lock);
	paused = simhca_counters_pause(cable);
	WRITE_ONCE(*knob_value(file), value);
	simhca_counters_resume(cable, paused);
	if (knob->changed)
		knob->changed(file->port);
	spin_unlock_irq(&cable->lock);
	local_bh_enable();
	return 0;
}
DEFINE_DEBUGFS_ATTRIBUTE(knob_fops, get_knob, set_knob, "%llu\n");

static int get_counter(void *data, u64 *value)
{
	const struct knob_file *file = data;
	struct simhca_cable *cable = file->port->cable;

	spin_lock_irq(&cable->lock);
	simhca_counters_resume(cable, simhca_counters_pause(cable));
	*value = file->port->counters.live[file->row];
	spin_unlock_irq(&cable->lock);
	return 0;
}

static int set_counter(void *data, u64 value)
{
	const struct knob_file *file = data;
	unsigned long mask = BIT(file->row);

	if (file->row >= SIMHCA_XMIT_DATA && file->row <= SIMHCA_RCV_PACKETS)
		mask |= mask >> (SIMHCA_XMIT_DATA - SIMHCA_XMIT_DATA32);

	spin_lock_irq(&file->port->cable->lock);
	simhca_counters_set(file->port, mask, value);
	spin_unlock_irq(&file->port->cable->lock);
	return 0;
}
DEFINE_DEBUGFS_ATTRIBUTE(counter_fops, get_counter, set_counter, "%llu\n");

static int set_reset(void *data, u64 value)
{
	struct simhca_port *port = data;

	if (value != 1)
		return -EINVAL;
	spin_lock_irq(&port->cable->lock);
	simhca_counters_set(port, ~0UL, 0);
	spin_unlock_irq(&port->cable->lock);
	return 0;
}
DEFINE_DEBUGFS_ATTRIBUTE(reset_fops, NULL, set_reset, "%llu\n");

static int get_present(void *data, u64 *value)
{
	struct simhca_port *port = data;

	*value = READ_ONCE(port->present);
	return 0;
}

static int set_present(void *data, u64 value)
{
	if (value > 1)
		return -EINVAL;
	if (value)
		return simhca_device_add(data);
	simhca_device_remove(data);
	return 0;
}
DEFINE_DEBUGFS_ATTRIBUTE(present_fops, get_present, set_present, "%llu\n");

static int get_delay(void *data, u64 *us)
{
	struct simhca_cable *cable = data;

	*us = div_u64(READ_ONCE(cable->delay_ns), NSEC_PER_USEC);
	return 0;
}

static int set_delay(void *data, u64 us)
{
	struct simhca_cable *cable = data;

	if (us > MAX_DELAY_US)
		return -EINVAL;
	spin_lock_irq(&cable->lock);
	cable->delay_ns = us * NSEC_PER_USEC;
	spin_unlock_irq(&cable->lock);
	return 0;
}
DEFINE_DEBUGFS_ATTRIBUTE(delay_fops, get_delay, set_delay, "%llu\n");

static int get_link(void *data, u64 *value)
{
	struct simhca_cable *cable = data;

	*value = READ_ONCE(cable->up);
	return 0;
}

static int set_link(void *data, u64 value)
{
	struct simhca_cable *cable = data;

	if (value > 1)
		return -EINVAL;
	spin_lock_irq(&cable->lock);
	cable->plugged = value;
	simhca_link_update(cable);
	spin_unlock_irq(&cable->lock);
	return 0;
}
DEFINE_DEBUGFS_ATTRIBUTE(link_fops, get_link, set_link, "%llu\n");

static int set_flap(void *data, u64 ms)
{
	struct simhca_cable *cable = data;

	if (ms > MAX_TIME_US / USEC_PER_MSEC)
		return -EINVAL;
	spin_lock_irq(&cable->lock);
	simhca_link_flap(cable, ms);
	spin_unlock_irq(&cable->lock);
	return 0;
}
DEFINE_DEBUGFS_ATTRIBUTE(flap_fops, NULL, set_flap, "%llu\n");

static int get_width(void *data, u64 *lanes)
{
	struct simhca_cable *cable = data;

	*lanes = READ_ONCE(cable->lanes);
	return 0;
}

static int set_width(void *data, u64 lanes)
{
	struct simhca_cable *cable = data;

	if (lanes && !simhca_link_width_code(lanes))
		return -EINVAL;
	spin_lock_irq(&cable->lock);
	cable->lanes = lanes;
	simhca_link_update(cable);
	spin_unlock_irq(&cable->lock);
	return 0;
}
DEFINE_DEBUGFS_ATTRIBUTE(width_fops, get_width, set_width, "%llu\n");

static ssize_t read_speed(struct file *file, char __user *to, size_t size, loff_t *pos)
{
	struct simhca_cable *cable = file->private_data;
	char name[16];
	int len;

	len = scnprintf(name, sizeof(name), "%s\n", READ_ONCE(cable->speed)->name);
	return simple_read_from_buffer(to, size, pos, name, len);
}

static ssize_t write_speed(struct file *file, const char __user *from, size_t size, loff_t *pos)
{
	struct simhca_cable *cable = file->private_data;
	const struct simhca_speed *speed;
	char name[16] = "";

	if (size >= sizeof(name))
		return -EINVAL;
	if (copy_from_user(name, from, size))
		return -EFAULT;
	speed = simhca_link_find_speed(name);
	if (!speed)
		return -EINVAL;

	spin_lock_irq(&cable->lock);
	cable->speed = speed;
	simhca_link_update(cable);
	spin_unlock_irq(&cable->lock);
	return size;
}

static const struct file_operations speed_fops = {
	.owner = THIS_MODULE,
	.open = simple_open,
	.read = read_speed,
	.write = write_speed,
};

void simhca_knobs_add(struct simhca_port *port)
{
	struct port_files *files = &port_files[port->index];
	struct simhca_cable *cable = port->cable;
	struct dentry *dir, *counters;
	char name[16];
	unsigned int i;

	snprintf(name, sizeof(name), "sim%u", port->index);
	dir = debugfs_create_dir(name, root);
	for (i = 0; i < ARRAY_SIZE(knobs); i++) {
		files->knobs[i] = (struct knob_file){ port, i };
		debugfs_create_file_unsafe(knobs[i].name, 0600, dir, &files->knobs[i], &knob_fops);
	}
	debugfs_create_u64("in_flight", 0400, dir, &port->knobs.in_flight);
	debugfs_create_file_unsafe("reset", 0200, dir, port, &reset_fops);
	debugfs_create_file_unsafe("present", 0600, dir, port, &present_fops);

	debugfs_create_file_unsafe("delay_us", 0600, dir, cable, &delay_fops);
	debugfs_create_file_unsafe("link", 0600, dir, cable, &link_fops);
	debugfs_create_file_unsafe("flap_ms", 0200, dir, cable, &flap_fops);
	debugfs_create_file_unsafe("width", 0600, dir, cable, &width_fops);
	debugfs_create_file("speed", 0600, dir, cable, &speed_fops);

	counters = debugfs_create_dir("counters", dir);
	for (i = 0; i < SIMHCA_COUNTERS; i++) {
		if (!counter_names[i])
			continue;
		files->counters[i] = (struct knob_file){ port, i };
		debugfs_create_file_unsafe(counter_names[i], 0600, counters, &files->counters[i],
					   &counter_fops);
	}
	simhca_hwstats_add_knobs(port, dir);
}

void simhca_knobs_init(void)
{
	root = debugfs_create_dir(KBUILD_MODNAME, NULL);
}

void simhca_knobs_exit(void)
{
	debugfs_remove_recursive(root);
}
