/* gRPC over nghttp2. A call has a connection to itself and runs on the caller's thread, so there is no
 * lock or helper thread for a fork to strand, and a slow call holds up no other. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include "conan_rpc.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <nghttp2/nghttp2.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

enum {
    CALL_SECONDS = 60, /* long enough for a node to be paused in the middle of a call */
    FRAME_HEADER = 5,  /* a compression flag and a length */
    FRAME_LIMIT = 256,
    IDLE_LIMIT = 16
};

struct frame {
    uint8_t bytes[FRAME_LIMIT];
    size_t size;
};

struct call {
    struct frame request, reply;
    size_t sent;
    int ok, finished;
};

struct connection {
    int socket;
    pid_t owner;
    nghttp2_session *session;
    struct call call;
};

static char *conan_address;
static uint64_t node_number;
static atomic_bool dead;
static _Atomic(struct connection *) idle[IDLE_LIMIT];

int conan_rpc_configure(const char *address, const char *node) {
    if (address == NULL || *address == '\0' || node == NULL || *node < '0' || *node > '9') {
        return 0;
    }
    char *end;
    node_number = strtoull(node, &end, 10);
    conan_address = strdup(address);
    return *end == '\0' && node_number <= UINT32_MAX && conan_address != NULL;
}

static void encode(struct frame *frame, const struct conan_fields *message) {
    frame->size = FRAME_HEADER;
    for (unsigned number = 1; number < CONAN_FIELDS; number++) {
        uint64_t value = message->field[number];
        if (value == 0) {
            continue;
        }
        frame->bytes[frame->size++] = (uint8_t)(number << 3);
        for (; value >= 0x80; value >>= 7) {
            frame->bytes[frame->size++] = (uint8_t)(value | 0x80);
        }
        frame->bytes[frame->size++] = (uint8_t)value;
    }
    frame->bytes[FRAME_HEADER - 1] = (uint8_t)(frame->size - FRAME_HEADER);
}

static int read_varint(const struct frame *frame, size_t *at, uint64_t *value) {
    *value = 0;
    for (unsigned shift = 0; shift < 64 && *at < frame->size; shift += 7) {
        uint8_t byte = frame->bytes[(*at)++];
        *value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) {
            return 1;
        }
    }
    return 0;
}

static void decode(const struct frame *frame, struct conan_fields *message) {
    size_t at = FRAME_HEADER;
    uint64_t tag, value;
    while (read_varint(frame, &at, &tag) && (tag & 7) == 0 && read_varint(frame, &at, &value)) {
        if (tag >> 3 < CONAN_FIELDS) {
            message->field[tag >> 3] = value;
        }
    }
}

static ssize_t on_request_body(nghttp2_session *session, int32_t stream, uint8_t *buffer, size_t room, uint32_t *flags,
                               nghttp2_data_source *source, void *context) {
    (void)session, (void)stream, (void)source;
    struct call *call = context;
    size_t left = call->request.size - call->sent, size = left < room ? left : room;
    memcpy(buffer, call->request.bytes + call->sent, size);
    call->sent += size;
    if (size == left) {
        *flags |= NGHTTP2_DATA_FLAG_EOF;
    }
    return (ssize_t)size;
}

static int on_reply_body(nghttp2_session *session, uint8_t flags, int32_t stream, const uint8_t *data, size_t size,
                         void *context) {
    (void)session, (void)flags, (void)stream;
    struct frame *reply = &((struct call *)context)->reply;
    if (size > FRAME_LIMIT - reply->size) {
        return NGHTTP2_ERR_CALLBACK_FAILURE;
    }
    memcpy(reply->bytes + reply->size, data, size);
    reply->size += size;
    return 0;
}

static int on_header(nghttp2_session *session, const nghttp2_frame *frame, const uint8_t *name, size_t name_size,
                     const uint8_t *value, size_t value_size, uint8_t flags, void *context) {
    (void)session, (void)frame, (void)name_size, (void)value_size, (void)flags;
    /* nghttp2 ends both strings with a NUL. */
    if (strcmp((const char *)name, "grpc-status") == 0) {
        ((struct call *)context)->ok = strcmp((const char *)value, "0") == 0;
    }
    return 0;
}

static int on_stream_close(nghttp2_session *session, int32_t stream, uint32_t error, void *context) {
    (void)session, (void)stream, (void)error;
    ((struct call *)context)->finished = 1;
    return 0;
}

static time_t seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec;
}

/* After a socket call has failed: waits until it is worth making again, or returns 0. */
static int may_retry(int socket, short event, time_t deadline) {
    time_t left = deadline - seconds();
    if (left <= 0 || (errno != EAGAIN && errno != EINTR)) {
        return 0;
    }
    struct pollfd wanted = {.fd = socket, .events = event};
    return poll(&wanted, 1, (int)left * 1000) >= 0 || errno == EINTR;
}

/* The socket does not block, so a TCP connection may still be under way: the first send tells. */
static int open_socket(const struct sockaddr *address, socklen_t size) {
    int opened = socket(address->sa_family, SOCK_STREAM, 0), on = 1;
    if (opened < 0) {
        return -1;
    }
    if (address->sa_family != AF_UNIX) {
        setsockopt(opened, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    }
    if (fcntl(opened, F_SETFD, FD_CLOEXEC) != 0 || fcntl(opened, F_SETFL, O_NONBLOCK) != 0 ||
        (connect(opened, address, size) != 0 && errno != EINPROGRESS)) {
        close(opened);
        return -1;
    }
    return opened;
}

static int dial_unix(const char *path) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (strlen(path) >= sizeof address.sun_path) {
        return -1;
    }
    memcpy(address.sun_path, path, strlen(path));
    return open_socket((struct sockaddr *)&address, sizeof address);
}

static int dial_tcp(const char *address) {
    const char *colon = strrchr(address, ':');
    if (colon == NULL) {
        return -1;
    }
    size_t length = (size_t)(colon - address);
    char *host = *address == '[' && length >= 2 ? strndup(address + 1, length - 2) : strndup(address, length);
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM}, *found;
    int opened = -1;
    if (host != NULL && getaddrinfo(host, colon + 1, &hints, &found) == 0) {
        opened = open_socket(found->ai_addr, found->ai_addrlen);
        freeaddrinfo(found);
    }
    free(host);
    return opened;
}

static void hang_up(struct connection *connection) {
    nghttp2_session_del(connection->session);
    if (connection->socket >= 0) {
        close(connection->socket);
    }
    free(connection);
}

static struct connection *dial(void) {
    struct connection *connection = calloc(1, sizeof *connection);
    nghttp2_session_callbacks *callbacks;
    if (connection == NULL || nghttp2_session_callbacks_new(&callbacks) != 0) {
        free(connection);
        return NULL;
    }
    nghttp2_session_callbacks_set_on_data_chunk_recv_callback(callbacks, on_reply_body);
    nghttp2_session_callbacks_set_on_header_callback(callbacks, on_header);
    nghttp2_session_callbacks_set_on_stream_close_callback(callbacks, on_stream_close);
    connection->owner = getpid();
    connection->socket =
        strncmp(conan_address, "unix:", 5) == 0 ? dial_unix(conan_address + 5) : dial_tcp(conan_address);
    if (connection->socket < 0 || nghttp2_session_client_new(&connection->session, callbacks, &connection->call) != 0 ||
        nghttp2_submit_settings(connection->session, NGHTTP2_FLAG_NONE, NULL, 0) != 0) {
        hang_up(connection);
        connection = NULL;
    }
    nghttp2_session_callbacks_del(callbacks);
    return connection;
}

static struct connection *borrow(void) {
    for (int i = 0; i < IDLE_LIMIT; i++) {
        struct connection *connection = atomic_exchange(&idle[i], NULL);
        if (connection == NULL) {
            continue;
        }
        if (connection->owner == getpid()) {
            return connection;
        }
        /* It is the parent's, and a daemon may since have given its number to another file. */
        connection->socket = -1;
        hang_up(connection);
    }
    return dial();
}

static void give_back(struct connection *connection) {
    for (int i = 0; i < IDLE_LIMIT; i++) {
        struct connection *empty = NULL;
        if (atomic_compare_exchange_strong(&idle[i], &empty, connection)) {
            return;
        }
    }
    hang_up(connection);
}

static int flush(struct connection *connection, time_t deadline) {
    const uint8_t *data;
    ssize_t left;
    while ((left = nghttp2_session_mem_send(connection->session, &data)) > 0) {
        while (left > 0) {
            ssize_t sent = send(connection->socket, data, (size_t)left, MSG_NOSIGNAL);
            if (sent >= 0) {
                data += sent;
                left -= sent;
            } else if (!may_retry(connection->socket, POLLOUT, deadline)) {
                return 0;
            }
        }
    }
    return left == 0;
}

static int receive(struct connection *connection, time_t deadline) {
    uint8_t data[512];
    ssize_t size = recv(connection->socket, data, sizeof data, 0);
    if (size < 0) {
        return may_retry(connection->socket, POLLIN, deadline);
    }
    return size > 0 && nghttp2_session_mem_recv(connection->session, data, (size_t)size) >= 0;
}

static nghttp2_nv header(const char *name, const char *value) {
    return (nghttp2_nv){(uint8_t *)name, (uint8_t *)value, strlen(name), strlen(value), NGHTTP2_NV_FLAG_NONE};
}

/* Returns whether the connection still works. */
static int exchange(struct connection *connection, const char *path, const struct conan_fields *request) {
    memset(&connection->call, 0, sizeof connection->call);
    encode(&connection->call.request, request);
    const nghttp2_nv headers[] = {
        header(":method", "POST"), header(":scheme", "http"), header(":authority", "conan"),
        header(":path", path),     header("te", "trailers"),  header("content-type", "application/grpc"),
    };
    const nghttp2_data_provider body = {.read_callback = on_request_body};
    if (nghttp2_submit_request(connection->session, NULL, headers, sizeof headers / sizeof *headers, &body, NULL) < 0) {
        return 0;
    }
    time_t deadline = seconds() + CALL_SECONDS;
    while (!connection->call.finished) {
        if (!flush(connection, deadline) || !receive(connection, deadline)) {
            return 0;
        }
    }
    return 1;
}

struct conan_fields conan_rpc_call(const char *path, struct conan_fields request) {
    struct conan_fields reply = {{0}};
    if (dead) {
        return reply;
    }
    /* A hook must not add a cancellation point to code that expects none. */
    int host_errno = errno, host_cancel;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &host_cancel);
    request.field[1] = node_number;
    struct connection *connection = borrow();
    if (connection != NULL && exchange(connection, path, &request)) {
        if (connection->call.ok) {
            decode(&connection->call.reply, &reply);
        }
        give_back(connection);
    } else {
        dead = 1;
        if (connection != NULL) {
            hang_up(connection);
        }
    }
    pthread_setcancelstate(host_cancel, &host_cancel);
    errno = host_errno;
    return reply;
}
