// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <glib-unix.h>
#include <grp.h>
#include <pwd.h>
#include <stdio.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include "model/error.h"
#include "run/job.h"

#define STATUS_CANNOT_RUN 126
#define STATUS_SIGNALLED 128

struct identity {
	const struct job *job;
	bool is_sudo;
	uid_t uid;
	gid_t gid;
	/* NULL if the user has no entry. */
	const struct passwd *user;
};

static void note_end(struct job *job, int wait_status)
{
	job->has_ended = true;
	job->status = WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) :
					       STATUS_SIGNALLED + WTERMSIG(wait_status);
}

static gboolean on_signal(int fd, GIOCondition condition, void *data)
{
	struct signalfd_siginfo signal;
	struct job *job = data;
	int status;
	pid_t pid;

	if (read(fd, &signal, sizeof(signal)) != sizeof(signal))
		return G_SOURCE_CONTINUE;
	if (signal.ssi_signo != SIGCHLD) {
		job->is_interrupted = true;
		/* What the terminal sends reaches the command by itself. */
		if (job->pid && !job->has_ended && signal.ssi_code != SI_KERNEL)
			kill(job->pid, (int)signal.ssi_signo);
	}
	/* The agent's own helpers are reaped here too. */
	while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
		if (pid == job->pid)
			note_end(job, status);
	}
	return G_SOURCE_CONTINUE;
}

/* From here on, signals come through the main loop. */
void job_init(struct job *job)
{
	sigset_t mask;

	*job = (struct job){};
	sigemptyset(&mask);
	sigaddset(&mask, SIGINT);
	sigaddset(&mask, SIGTERM);
	sigaddset(&mask, SIGCHLD);
	/* A write past the size limit then fails like any other. */
	sigaddset(&mask, SIGXFSZ);
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &mask, &job->old_mask);
	job->signals = signalfd(-1, &mask, SFD_CLOEXEC | SFD_NONBLOCK);
	job->watch = g_unix_fd_add(job->signals, G_IO_IN, on_signal, job);
}

static bool get_id(const char *variable, guint64 *id)
{
	const char *text = g_getenv(variable);

	return text && g_ascii_string_to_unsigned(text, 10, 0, UINT32_MAX - 1, id, nullptr);
}

static struct identity find_caller(void)
{
	const struct passwd *user;
	guint64 uid, gid;

	if (geteuid() || !get_id("SUDO_UID", &uid))
		return (struct identity){};
	user = getpwuid((uid_t)uid);
	if (!get_id("SUDO_GID", &gid))
		gid = user ? user->pw_gid : uid;
	return (struct identity){ nullptr, true, (uid_t)uid, (gid_t)gid, user };
}

static int join_groups(const struct identity *who)
{
	return who->user ? initgroups(who->user->pw_name, who->gid) : setgroups(0, nullptr);
}

static void take_identity(void *data)
{
	const struct identity *who = data;

	sigprocmask(SIG_SETMASK, &who->job->old_mask, nullptr);
	if (who->is_sudo && (join_groups(who) || setgid(who->gid) || setuid(who->uid))) {
		perror("ibscope: cannot become the user who ran sudo");
		_exit(STATUS_CANNOT_RUN);
	}
}

/* Under sudo, the command runs as the user who called it. */
bool job_spawn(struct job *job, char **command, GError **error)
{
	g_auto(GStrv) environment = g_get_environ();
	struct identity who = find_caller();
	const struct passwd *user = who.user;

	who.job = job;
	if (user) {
		environment = g_environ_setenv(environment, "HOME", user->pw_dir, true);
		environment = g_environ_setenv(environment, "USER", user->pw_name, true);
		environment = g_environ_setenv(environment, "LOGNAME", user->pw_name, true);
	}
	return g_spawn_async(nullptr, command, environment,
			     G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
				     G_SPAWN_CHILD_INHERITS_STDIN | G_SPAWN_LEAVE_DESCRIPTORS_OPEN,
			     take_identity, &who, &job->pid, error);
}

static bool try_as(const struct identity *who, job_creator *create, void *context)
{
	const int count = getgroups(0, nullptr);
	gid_t *groups = g_new(gid_t, (gsize)count); /* NOLINT(*.TaintedAlloc) */
	const gid_t own = getegid();
	bool ok = false;

	if (getgroups(count, groups) == count && !join_groups(who)) {
		ok = !setegid(who->gid) && !seteuid(who->uid) && create(context, nullptr);
		if (seteuid(0) || setegid(own) || setgroups((size_t)count, groups))
			g_error("cannot become root again: %s", g_strerror(errno));
	}
	g_free(groups);
	return ok;
}

/* A chown() afterwards would hand the user a file in any folder, and fail on NFS. */
bool job_create_file(job_creator *create, void *context, GError **error)
{
	const struct identity who = find_caller();

	return (who.is_sudo && try_as(&who, create, context)) || create(context, error);
}

struct opening {
	const char *path;
	FILE *file;
};

static bool open_file(void *context, GError **error)
{
	struct opening *opening = context;

	opening->file = fopen(opening->path, "we");
	return opening->file ||
	       error_set(error, "cannot write %s: %s", opening->path, g_strerror(errno));
}

FILE *job_fopen(const char *path, GError **error)
{
	struct opening opening = { path };

	job_create_file(open_file, &opening, error);
	return opening.file;
}

/* With no @path, results go to standard output. */
bool job_open_output(struct output *output, const char *path, enum output_format format,
		     GError **error)
{
	FILE *file = path && strcmp(path, "-") != 0 ? job_fopen(path, error) : stdout;

	if (file)
		output_open(output, file, format);
	return file;
}

/* Waits for the command, until a further interrupt. Returns its status, or 0. */
int job_finish(struct job *job)
{
	job->is_interrupted = false;
	while (job->pid && !job->has_ended && !job->is_interrupted)
		g_main_context_iteration(nullptr, true);
	g_source_remove(job->watch);
	close(job->signals);
	return job->status;
}
