// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "ibscope_pacing.h"
#include "model/record.h"
#include "model/roce.h"
#include "source/ethtool.h"
#include "source/files.h"

struct counter_file {
	char *path;
	int fd;
	/* The errno of its last read, while it is being left alone. */
	int refusal;
};

struct counter_files {
	const struct port *port;
	int folder;
	/* Only sysfs itself gives a fresh value each time an open file is read. */
	bool is_sysfs;
	struct counter_file standard[COUNTER_COUNT];
	uint32_t hw_count;
	struct counter_file hw[HW_COUNTERS_MAX];
	struct nl_sock *nldev;
	struct nldev_device nldev_device;
	struct ethtool *ethtool;
	int nldev_refusal, ethtool_refusal;
	uint64_t backoff_ns, retry_ns;
};

static void open_driver_hw(struct counter_files *files, const bool *wanted)
{
	const struct port *port = files->port;

	/* The kernel's answer is one page, too little for hfi1's hundreds of counters. */
	files->nldev = files->is_sysfs ? nldev_open() : nullptr;
	if (files->nldev && nldev_find(files->nldev, port->device, &files->nldev_device) &&
	    nldev_read_stats(files->nldev, &files->nldev_device, port, &(struct sample){}))
		return;
	g_clear_pointer(&files->nldev, nldev_close);
	for (uint32_t i = 0; i < port->hw_count; i++) {
		if (wanted[i])
			files->hw[i] = (struct counter_file){
				g_strconcat("hw_counters/", port->hw_names[i], nullptr), -1, 0
			};
	}
}

static void open_hw(struct counter_files *files, const struct sysfs_device *device,
		    const struct selection *selection)
{
	bool of_driver[HW_COUNTERS_MAX] = {}, of_ethtool[HW_COUNTERS_MAX] = {}, asks_driver = false;
	const struct port *port = files->port;

	files->hw_count = port->hw_count;
	for (uint32_t i = 0; i < port->hw_count; i++) {
		const char *name = port->hw_names[i];

		of_ethtool[i] = selection->hw[i] && is_ethtool_counter(name) &&
				!sysfs_is_readable(files->folder, "hw_counters", name);
		of_driver[i] = selection->hw[i] && !of_ethtool[i];
		asks_driver |= of_driver[i];
	}
	files->ethtool = ethtool_open(device, port, of_ethtool);
	if (asks_driver)
		open_driver_hw(files, of_driver);
}

struct counter_files *counter_files_open(const struct sysfs_device *device, const struct port *port,
					 const struct selection *selection)
{
	struct counter_files *files = g_new0(struct counter_files, 1);

	files->port = port;
	files->folder = sysfs_open_folder(device->folder, "ports/%u", port->number);
	files->is_sysfs = sysfs_is_real(files->folder);
	for_each_counter(counter, selection->counters)
		files->standard[counter] = (struct counter_file){
			g_strconcat("counters/", counter_table[counter].name, nullptr), -1, 0
		};
	if (selection->hw_count)
		open_hw(files, device, selection);
	return files;
}

static void file_close(struct counter_file *file)
{
	if (file->path && file->fd >= 0)
		close(file->fd);
	g_free(file->path);
}

void counter_files_close(struct counter_files *files)
{
	for_each_counter(counter, COUNTERS_ALL)
		file_close(&files->standard[counter]);
	for (uint32_t i = 0; i < files->hw_count; i++)
		file_close(&files->hw[i]);
	nldev_close(files->nldev);
	g_clear_pointer(&files->ethtool, ethtool_close);
	close(files->folder);
	g_free(files);
}

/* Anything but a number, such as "N/A (no PMA)", means that there is none. */
static bool file_read(const struct counter_files *files, struct counter_file *file,
		      struct sample *sample, uint64_t *value)
{
	ssize_t length = -1;
	char text[32], *end;

	if (!file->path)
		return false;
	if (!file->refusal) {
		if (file->fd < 0)
			file->fd = openat(files->folder, file->path, O_RDONLY | O_CLOEXEC);
		if (file->fd >= 0)
			length = pread(file->fd, text, sizeof(text) - 1, 0);
		if (length < 0)
			file->refusal = errno;
		if (file->fd >= 0 && !files->is_sysfs) {
			close(file->fd);
			file->fd = -1;
		}
	}
	if (length <= 0) {
		sample->error = sample->error ? sample->error : file->refusal;
		return false;
	}
	text[length] = '\0';
	errno = 0;
	*value = strtoull(text, &end, 10);
	return g_ascii_isdigit(*text) && !errno && !*g_strchug(end);
}

static void read_standard(struct counter_files *files, struct sample *sample, uint32_t counters)
{
	for_each_counter(counter, counters) {
		uint64_t *value = &sample->value[counter];

		if (!file_read(files, &files->standard[counter], sample, value))
			continue;
		sample->present |= COUNTER_BIT(counter);
		/* A port with unicast counters has 64-bit traffic counters. */
		if (*value == UINT64_MAX || (*value == counter_narrow_max(counter) &&
					     !(COUNTER_BIT(counter) & COUNTERS_TRAFFIC &&
					       files->port->counters & COUNTERS_CAST)))
			sample->saturated |= COUNTER_BIT(counter);
	}
}

static void read_hw(struct counter_files *files, struct sample *sample)
{
	sample->hw_count = files->hw_count;
	for (uint32_t i = 0; i < files->hw_count; i++) {
		if (!file_read(files, &files->hw[i], sample, &sample->hw[i]))
			sample->hw[i] = HW_ABSENT;
	}
	if (files->nldev && !files->nldev_refusal &&
	    !nldev_read_stats(files->nldev, &files->nldev_device, files->port, sample))
		files->nldev_refusal = EIO;
	if (files->ethtool && !files->ethtool_refusal)
		files->ethtool_refusal = ethtool_read(files->ethtool, sample);
	if (!sample->error)
		sample->error =
			files->nldev_refusal ? files->nldev_refusal : files->ethtool_refusal;
}

/* One refused file of each kind is tried; the rest follow only if it answers. */
static void retry(struct counter_files *files, struct counter_file *kind, size_t count)
{
	struct sample *scratch = g_new0(struct sample, 1);
	bool has_recovered = false;

	for (struct counter_file *file = kind; file < kind + count; file++) {
		if (!file->refusal)
			continue;
		file->refusal = 0;
		if (!has_recovered && !file_read(files, file, scratch, scratch->value))
			break;
		has_recovered = true;
	}
	g_free(scratch);
}

void counter_files_read(struct counter_files *files, struct sample *sample)
{
	const uint32_t data = COUNTER_BIT(COUNTER_XMIT_DATA) | COUNTER_BIT(COUNTER_RCV_DATA);
	const uint32_t wait = COUNTER_BIT(COUNTER_XMIT_WAIT);

	memset(sample, 0, offsetof(struct sample, hw));
	if (files->retry_ns && clock_now_ns() >= files->retry_ns) {
		retry(files, files->standard, COUNTER_COUNT);
		retry(files, files->hw, files->hw_count);
		files->nldev_refusal = files->ethtool_refusal = 0;
		files->retry_ns = 0;
	}
	sample->time_ns = sample->data.start_ns = clock_now_ns();
	read_standard(files, sample, data);
	sample->data.end_ns = sample->wait.start_ns = clock_now_ns();
	read_standard(files, sample, wait);
	sample->wait.end_ns = clock_now_ns();
	read_standard(files, sample, COUNTERS_ALL & ~data & ~wait);
	read_hw(files, sample);
	sample->read_ns = clock_now_ns() - sample->time_ns;

	if (!sample->error) {
		files->backoff_ns = 0;
	} else if (!files->retry_ns) {
		files->backoff_ns = ibscope_next_backoff(files->backoff_ns);
		files->retry_ns = sample->time_ns + files->backoff_ns;
	}
}
