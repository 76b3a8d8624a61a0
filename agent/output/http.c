// SPDX-License-Identifier: GPL-2.0-only

#include <dlfcn.h>
#include <errno.h>
#include <glib-unix.h>
#include <microhttpd.h>
#include <netdb.h>

#include "model/error.h"
#include "model/record.h"
#include "model/units.h"
#include "output/http.h"

#define LIBRARY "libmicrohttpd.so.12"
/* A newcomer pushes out the oldest, so idle clients cannot lock a scraper out. */
#define CONNECTIONS_MAX 64U
/* Each may hold a page of its own, so there are fewer where a page is a whole subnet's. */
#define PAGES_SIZE_MAX ((size_t)64 << 20)
#define CONNECTIONS_MIN 4U
#define REQUEST_MAX ((size_t)16 << 10)
#define IDLE_SECONDS 30U
/* However many ask, the page is made and the sockets are served only so often. */
#define PAGE_LIFE_NS (100 * NS_PER_MS)
#define REST_FACTOR 9

#define RESOLVE(name) (mhd.name = dlsym(library, "MHD_" #name))

/* Were it linked, its TLS libraries would double the start-up cost of every command. */
static struct {
	typeof(&MHD_start_daemon) start_daemon;
	typeof(&MHD_stop_daemon) stop_daemon;
	typeof(&MHD_run) run;
	typeof(&MHD_get_timeout) get_timeout;
	typeof(&MHD_get_daemon_info) get_daemon_info;
	typeof(&MHD_get_connection_info) get_connection_info;
	typeof(&MHD_create_response_from_buffer) create_response_from_buffer;
	typeof(&MHD_create_response_from_buffer_with_free_callback)
		create_response_from_buffer_with_free_callback;
	typeof(&MHD_add_response_header) add_response_header;
	typeof(&MHD_queue_response) queue_response;
	typeof(&MHD_destroy_response) destroy_response;
} mhd;

struct http {
	struct MHD_Daemon *daemon;
	char *url;
	GString *(*render)(void *context);
	void *context;
	struct MHD_Response *page, *directions;
	uint64_t page_ns;
	size_t page_size;
	/* The descriptors of connections, oldest first. */
	GQueue connections;
	guint watch, timer;
	/* How far serving has run ahead of its share of the time. */
	uint64_t debt_until_ns;
};

static bool load_library(GError **error)
{
	void *library = dlopen(LIBRARY, RTLD_NOW);

	return (library && RESOLVE(start_daemon) && RESOLVE(stop_daemon) && RESOLVE(run) &&
		RESOLVE(get_timeout) && RESOLVE(get_daemon_info) && RESOLVE(get_connection_info) &&
		RESOLVE(create_response_from_buffer) &&
		RESOLVE(create_response_from_buffer_with_free_callback) &&
		RESOLVE(add_response_header) && RESOLVE(queue_response) &&
		RESOLVE(destroy_response)) ||
	       error_set(error, "serving metrics needs libmicrohttpd (%s); or use --listen off",
			 dlerror());
}

static struct MHD_Response *fresh_page(struct http *http)
{
	GString *text;

	if (http->page && clock_now_ns() < http->page_ns + PAGE_LIFE_NS)
		return http->page;
	g_clear_pointer(&http->page, mhd.destroy_response);
	text = http->render(http->context);
	http->page_size = text->len;
	http->page = mhd.create_response_from_buffer_with_free_callback(
		http->page_size, g_string_free(text, false), g_free);
	http->page_ns = clock_now_ns();
	mhd.add_response_header(http->page, MHD_HTTP_HEADER_CONTENT_TYPE,
				"text/plain; version=0.0.4; charset=utf-8");
	return http->page;
}

/* An answer that is queued before the request has ended also ends the connection. */
static enum MHD_Result answer(void *context, struct MHD_Connection *connection, const char *url,
			      const char *method, const char *version, const char *upload,
			      size_t *upload_size, void **state)
{
	struct http *http = context;

	if (strcmp(method, MHD_HTTP_METHOD_GET) != 0 && strcmp(method, MHD_HTTP_METHOD_HEAD) != 0)
		return mhd.queue_response(connection, MHD_HTTP_METHOD_NOT_ALLOWED,
					  http->directions);
	if (strcmp(url, "/metrics") != 0)
		return mhd.queue_response(connection, MHD_HTTP_NOT_FOUND, http->directions);
	return mhd.queue_response(connection, MHD_HTTP_OK, fresh_page(http));
}

static void on_connection(void *context, struct MHD_Connection *connection, void **state,
			  enum MHD_ConnectionNotificationCode code)
{
	const int fd =
		mhd.get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
	struct http *http = context;
	GQueue *connections = &http->connections;
	const size_t most =
		CLAMP(PAGES_SIZE_MAX / (http->page_size + 1), CONNECTIONS_MIN, CONNECTIONS_MAX);

	if (code != MHD_CONNECTION_NOTIFY_STARTED) {
		g_queue_remove(connections, GINT_TO_POINTER(fd));
		return;
	}
	g_queue_push_tail(connections, GINT_TO_POINTER(fd));
	while (connections->length > most)
		shutdown(GPOINTER_TO_INT(g_queue_pop_head(connections)), SHUT_RDWR);
}

static void serve(struct http *http);

static gboolean on_readable(int fd, GIOCondition condition, void *http)
{
	serve(http);
	return G_SOURCE_CONTINUE;
}

static gboolean on_timer(void *http)
{
	serve(http);
	return G_SOURCE_REMOVE;
}

static uint64_t cpu_time_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return (uint64_t)now.tv_sec * NS_PER_S + (uint64_t)now.tv_nsec;
}

/* A flood of requests gets a tenth of a CPU, once it has had a second's worth at once. */
static void serve(struct http *http)
{
	const uint64_t before_ns = cpu_time_ns(), now_ns = clock_now_ns();
	MHD_UNSIGNED_LONG_LONG wait_ms;

	mhd.run(http->daemon);
	http->debt_until_ns =
		MAX(http->debt_until_ns, now_ns) + (cpu_time_ns() - before_ns) * (REST_FACTOR + 1);
	g_clear_handle_id(&http->timer, g_source_remove);
	if (http->debt_until_ns > now_ns + NS_PER_S) {
		g_clear_handle_id(&http->watch, g_source_remove);
		wait_ms = (http->debt_until_ns - now_ns - NS_PER_S) / NS_PER_MS + 1;
	} else {
		if (!http->watch)
			http->watch = g_unix_fd_add(
				mhd.get_daemon_info(http->daemon, MHD_DAEMON_INFO_EPOLL_FD)
					->epoll_fd,
				G_IO_IN, on_readable, http);
		if (mhd.get_timeout(http->daemon, &wait_ms) != MHD_YES)
			return;
	}
	http->timer = g_timeout_add((guint)wait_ms, on_timer, http);
}

static struct addrinfo *resolve(const char *address, GError **error)
{
	const struct addrinfo hints = { AI_PASSIVE | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM };
	const char *colon = strrchr(address, ':');
	g_autofree char *host = g_strndup(address, colon ? (size_t)(colon - address) : 0);
	struct addrinfo *found = nullptr;

	g_strstrip(g_strdelimit(host, "[]", ' '));
	if (!colon || !g_ascii_string_to_unsigned(colon + 1, 10, 0, UINT16_MAX, nullptr, nullptr) ||
	    getaddrinfo(*host ? host : nullptr, colon + 1, &hints, &found))
		error_set(error,
			  "--listen takes ADDRESS:PORT, such as 127.0.0.1:9684, or off, not '%s'",
			  address);
	return found;
}

static int listen_on(const char *address, char **url, GError **error)
{
	struct addrinfo *place = resolve(address, error);
	char host[NI_MAXHOST], port[NI_MAXSERV];
	int fd;

	if (!place)
		return -1;
	fd = socket(place->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)) ||
	    bind(fd, place->ai_addr, place->ai_addrlen) || listen(fd, SOMAXCONN) ||
	    getsockname(fd, place->ai_addr, &place->ai_addrlen) ||
	    getnameinfo(place->ai_addr, place->ai_addrlen, host, sizeof(host), port, sizeof(port),
			NI_NUMERICHOST | NI_NUMERICSERV)) {
		error_set(error, "cannot listen on %s: %s", address, g_strerror(errno));
		close(fd);
		fd = -1;
	} else {
		*url = g_strdup_printf(strchr(host, ':') ? "http://[%s]:%s/metrics" :
							   "http://%s:%s/metrics",
				       host, port);
	}
	freeaddrinfo(place);
	return fd;
}

struct http *http_open(const char *address, GString *(*render)(void *context), void *context,
		       GError **error)
{
	static const char directions[] = "ibscope answers GET /metrics\n";
	g_autofree char *url = nullptr;
	const int fd = load_library(error) ? listen_on(address, &url, error) : -1;
	struct http *http;

	if (fd < 0)
		return nullptr;
	http = g_new(struct http, 1);
	*http = (struct http){ .url = g_steal_pointer(&url), .render = render, .context = context };
	http->directions = mhd.create_response_from_buffer(strlen(directions), (void *)directions,
							   MHD_RESPMEM_PERSISTENT);
	http->daemon = mhd.start_daemon(
		MHD_USE_EPOLL, 0, nullptr, nullptr, answer, http, MHD_OPTION_LISTEN_SOCKET, fd,
		MHD_OPTION_CONNECTION_LIMIT, 2 * CONNECTIONS_MAX,
		MHD_OPTION_CONNECTION_MEMORY_LIMIT, REQUEST_MAX, MHD_OPTION_CONNECTION_TIMEOUT,
		IDLE_SECONDS, MHD_OPTION_NOTIFY_CONNECTION, on_connection, http, MHD_OPTION_END);
	if (!http->daemon) {
		error_set(error, "cannot serve %s: %s", http->url, g_strerror(errno));
		http_close(http);
		return nullptr;
	}
	http->timer = g_timeout_add(0, on_timer, http);
	return http;
}

const char *http_url(const struct http *http)
{
	return http->url;
}

void http_close(struct http *http)
{
	g_clear_handle_id(&http->watch, g_source_remove);
	g_clear_handle_id(&http->timer, g_source_remove);
	g_clear_pointer(&http->daemon, mhd.stop_daemon);
	g_clear_pointer(&http->page, mhd.destroy_response);
	mhd.destroy_response(http->directions);
	g_free(http->url);
	g_free(http);
}
