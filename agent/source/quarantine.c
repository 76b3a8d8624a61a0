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
#define SOCKET_BUFFER (4 << 20)
/* Too small to be given a huge page. */
#define STACK_SIZE (1 << 20)

struct quarantine {
	bool is_running;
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

static struct cmsghdr *parcel_init(struct parcel *parcel, char *name)
{
	*parcel = (struct parcel){
		.message = { .msg_iov = &parcel->name,
			     .msg_iovlen = 1,
			     .msg_control = parcel->control,
			     .msg_controllen = sizeof(parcel->control) },
		.name = { name, NAME_SIZE },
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
	poller_run(socket, &inmate->descriptors.device, inmate->name);
	inmate_free(inmate);
	return NULL;
}

/* Waits for the next poller, and starts it. Returns 0 or an errno. */
static int admit(int door, const pthread_attr_t *attributes)
{
	struct inmate *inmate = g_new(struct inmate, 1);
	struct parcel parcel;
	struct cmsghdr *rights = parcel_init(&parcel, inmate->name);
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
	getrlimit(RLIMIT_NOFILE, &limit);
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
	/* Among threads, the table waits for RCU to grow. */
	close(fcntl(STDIN_FILENO, F_DUPFD, DESCRIPTORS_AT_FIRST));
	return STDIN_FILENO;
}

G_NORETURN static void serve(int door)
{
	pthread_attr_t attributes;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	prctl(PR_SET_NAME, "ibscope-reader");
	signal(SIGINT, SIG_IGN);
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

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return errno;
	pid = fork();
	if (!pid)
		serve(keep_only(ends[1]));
	problem = pid < 0 ? errno : 0;
	close(ends[1]);
	if (problem)
		close(ends[0]);
	quarantine->is_running = !problem;
	quarantine->door = ends[0];
	return problem;
}

/* Returns 0 or an errno. */
static int hand_over(struct quarantine *quarantine, struct inmate *inmate)
{
	struct parcel parcel;
	struct cmsghdr *rights = parcel_init(&parcel, inmate->name);
	int problem;

	*rights = (struct cmsghdr){ .cmsg_len = CMSG_LEN(sizeof(struct descriptors)),
				    .cmsg_level = SOL_SOCKET,
				    .cmsg_type = SCM_RIGHTS };
	memcpy(CMSG_DATA(rights), &inmate->descriptors, sizeof(struct descriptors));
	if (sendmsg(quarantine->door, &parcel.message, MSG_NOSIGNAL) < 0)
		return errno;
	return recv(quarantine->door, &problem, sizeof(problem), 0) > 0 ? problem : EPIPE;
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
	problem = quarantine->is_running ? hand_over(quarantine, &inmate) : EPIPE;
	/* It is yet to be started, or has been killed. */
	if (problem == EPIPE) {
		if (quarantine->is_running)
			close(quarantine->door);
		quarantine->is_running = false;
		problem = start(quarantine) ?: hand_over(quarantine, &inmate);
	}
	if (problem) {
		error_set(error, "cannot start to read %s: %s", name, g_strerror(problem));
		return NULL;
	}
	quarantine->pollers++;
	return quarantine;
}

void quarantine_leave(struct quarantine *quarantine)
{
	quarantine->pollers--;
}
