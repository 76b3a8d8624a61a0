// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include "model/error.h"
#include "source/poller.h"
#include "source/quarantine.h"

/* Each counter is an open file, and a process may be allowed only 1,024. */
#define POLLERS_MAX 32
#define DESCRIPTORS_AT_FIRST 1000
#define PATIENCE_S 3
#define SOCKET_BUFFER (4 << 20)
/* Too small to be given a huge page. */
#define STACK_SIZE (1 << 20)

struct quarantine {
	/* 0 until it is started. */
	pid_t pid;
	int door;
	unsigned int pollers;
};

struct descriptors {
	int socket;
	struct sysfs_device device;
};

struct inmate {
	struct descriptors descriptors;
	char name[NAME_SIZE];
};

struct parcel {
	struct msghdr message;
	struct iovec name;
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(struct descriptors))];
};

static struct quarantine quarantines[PORTS_MAX / POLLERS_MAX + 1];
static struct turns *turns;

static struct cmsghdr *parcel_init(struct parcel *parcel, struct inmate *inmate)
{
	*parcel = (struct parcel){
		.message = { .msg_iov = &parcel->name,
			     .msg_iovlen = 1,
			     .msg_control = parcel->control,
			     .msg_controllen = sizeof(parcel->control) },
		.name = { inmate->name, sizeof(inmate->name) },
	};
	return CMSG_FIRSTHDR(&parcel->message);
}

static void inmate_free(struct inmate *inmate)
{
	close(inmate->descriptors.socket);
	close(inmate->descriptors.device.root);
	close(inmate->descriptors.device.folder);
	g_free(inmate);
}

static void *poll_device(void *data)
{
	struct inmate *inmate = data;
	const int socket = inmate->descriptors.socket;

	setsockopt(socket, SOL_SOCKET, SO_SNDBUF, &(int){ SOCKET_BUFFER }, sizeof(int));
	poller_run(socket, &inmate->descriptors.device, inmate->name, turns);
	inmate_free(inmate);
	return nullptr;
}

/* Waits for the next poller, and starts it. Returns 0 or an errno. */
static int admit(int door, const pthread_attr_t *attributes)
{
	struct inmate *inmate = g_new(struct inmate, 1);
	struct parcel parcel;
	struct cmsghdr *rights = parcel_init(&parcel, inmate);
	pthread_t thread;
	int problem;

	/* Those that there is no room for stay so. */
	memset(CMSG_DATA(rights), -1, sizeof(struct descriptors));
	if (recvmsg(door, &parcel.message, 0) <= 0)
		_exit(0);
	memcpy(&inmate->descriptors, CMSG_DATA(rights), sizeof(struct descriptors));
	problem = parcel.message.msg_flags & MSG_CTRUNC ?
			  EMFILE :
			  pthread_create(&thread, attributes, poll_device, inmate);
	if (problem)
		inmate_free(inmate);
	return problem;
}

/* It must not keep the agent's subscriptions alive, or its pipes open. */
static int keep_only(int door)
{
	struct rlimit limit;

	dup2(door, STDIN_FILENO);
	closefrom(STDOUT_FILENO);
	/* So that no library's complaint goes into a poller's socket. */
	dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
	getrlimit(RLIMIT_NOFILE, &limit);
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
	/* Among threads, the table waits for RCU to grow. */
	close(fcntl(STDIN_FILENO, F_DUPFD, DESCRIPTORS_AT_FIRST));
	return STDIN_FILENO;
}

[[noreturn]] static void serve(int door)
{
	pthread_attr_t attributes;
	sigset_t all;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	prctl(PR_SET_NAME, "ibscope-reader");
	/* The agent's handlers, such as ncurses', have no business here. */
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, nullptr);
	mallopt(M_ARENA_MAX, 1);
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_SIZE);
	pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
	for (;;)
		send(door, &(int){ admit(door, &attributes) }, sizeof(int), MSG_NOSIGNAL);
}

/* Returns 0 or an errno. */
static int start(struct quarantine *quarantine)
{
	int ends[2], problem;
	pid_t pid;

	turns = turns ?: turns_new(turns_cpus());
	if (!turns || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return errno;
	pid = fork();
	if (!pid)
		serve(keep_only(ends[1]));
	problem = pid < 0 ? errno : 0;
	close(ends[1]);
	if (problem)
		close(ends[0]);
	else
		setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){ PATIENCE_S },
			   sizeof(struct timeval));
	quarantine->pid = MAX(pid, 0);
	quarantine->door = ends[0];
	return problem;
}

/* It may be stopped, or dead but for a thread that is stuck and keeps the door open. */
static void abandon(struct quarantine *quarantine, bool is_silent)
{
	/* Otherwise it may have been reaped, and its number be another's. */
	if (is_silent)
		kill(quarantine->pid, SIGKILL);
	close(quarantine->door);
	quarantine->pid = 0;
}

/* Returns 0 or an errno, which is EPIPE if the process has been abandoned. */
static int hand_over(struct quarantine *quarantine, struct inmate *inmate)
{
	struct parcel parcel;
	struct cmsghdr *rights = parcel_init(&parcel, inmate);
	ssize_t length;
	int problem;

	*rights = (struct cmsghdr){ .cmsg_len = CMSG_LEN(sizeof(struct descriptors)),
				    .cmsg_level = SOL_SOCKET,
				    .cmsg_type = SCM_RIGHTS };
	memcpy(CMSG_DATA(rights), &inmate->descriptors, sizeof(struct descriptors));
	if (sendmsg(quarantine->door, &parcel.message, MSG_NOSIGNAL) < 0 && errno != EPIPE)
		return errno;
	length = TEMP_FAILURE_RETRY(recv(quarantine->door, &problem, sizeof(problem), 0));
	if (length <= 0)
		abandon(quarantine, length < 0 && errno == EAGAIN);
	return length > 0 ? problem : EPIPE;
}

struct quarantine *quarantine_enter(int socket, const struct sysfs_device *device, const char *name,
				    GError **error)
{
	struct inmate inmate = { { socket, *device } };
	struct quarantine *quarantine = quarantines;
	int problem;

	g_strlcpy(inmate.name, name, sizeof(inmate.name));
	while (quarantine->pollers == POLLERS_MAX)
		quarantine++;
	problem = quarantine->pid ? hand_over(quarantine, &inmate) : EPIPE;
	if (problem == EPIPE)
		problem = start(quarantine) ?: hand_over(quarantine, &inmate);
	if (problem) {
		error_set(error, "cannot start to read %s: %s", name, g_strerror(problem));
		return nullptr;
	}
	quarantine->pollers++;
	return quarantine;
}

void quarantine_leave(struct quarantine *quarantine)
{
	quarantine->pollers--;
}
