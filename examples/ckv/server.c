/* The HTTP interface: /get, /put, /delete and /cas with key, value and expect in the query; /status; /dump. */
#define _GNU_SOURCE
#include <err.h>
#include <inttypes.h>
#include <microhttpd.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kv.h"

static unsigned call_timeout_ms;

/* respond frees body. */
static enum MHD_Result respond(struct MHD_Connection *connection, unsigned status, char *body)
{
    struct MHD_Response *response = MHD_create_response_from_buffer(strlen(body), body, MHD_RESPMEM_MUST_FREE);
    enum MHD_Result result = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return result;
}

static enum MHD_Result serve_status(struct MHD_Connection *connection)
{
    uint64_t term = 0;
    const char *leads = node_leads(&term) ? "true" : "false";
    /* cJSON's numbers are doubles, too narrow for a term that has wrapped. */
    char *body;
    if (asprintf(&body, "{\"leader\": %s, \"term\": %" PRIu64 "}", leads, term) < 0) {
        return MHD_NO;
    }
    return respond(connection, MHD_HTTP_OK, body);
}

static enum MHD_Result serve_call(struct MHD_Connection *connection, const char *op)
{
    static const char *const fields[] = {"key", "value", "expect"};
    cJSON *command = cJSON_CreateObject(), *answer = cJSON_CreateObject();
    cJSON_AddStringToObject(command, "op", op);
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
        const char *given = MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, fields[i]);
        cJSON_AddStringToObject(command, fields[i], given != NULL ? given : "");
    }
    enum MHD_Result result = MHD_NO;
    switch (store_call(command, answer, call_timeout_ms)) {
    case APPLIED:
        result = respond(connection, MHD_HTTP_OK, cJSON_PrintUnformatted(answer));
        break;
    case REFUSED:
        result = respond(connection, MHD_HTTP_SERVICE_UNAVAILABLE, strdup("not the leader"));
        break;
    case TIMED_OUT:
        result = respond(connection, MHD_HTTP_GATEWAY_TIMEOUT, strdup("not committed in time, but may yet be"));
        break;
    }
    cJSON_Delete(command);
    cJSON_Delete(answer);
    return result;
}

static enum MHD_Result serve(void *unused, struct MHD_Connection *connection, const char *path, const char *method,
                             const char *version, const char *upload, size_t *upload_size, void **request)
{
    (void)unused, (void)method, (void)version, (void)upload;
    /* An answer before the request has ended would close the connection. */
    if (*request == NULL || *upload_size > 0) {
        *request = connection;
        *upload_size = 0;
        return MHD_YES;
    }
    if (strcmp(path, "/status") == 0) {
        return serve_status(connection);
    }
    if (strcmp(path, "/dump") == 0) {
        return respond(connection, MHD_HTTP_OK, store_dump());
    }
    if (strcmp(path, "/get") == 0 || strcmp(path, "/put") == 0 || strcmp(path, "/delete") == 0 || strcmp(path, "/cas") == 0) {
        return serve_call(connection, path + 1);
    }
    return respond(connection, MHD_HTTP_NOT_FOUND, strdup("no such path"));
}

void server_start(const char *address, unsigned timeout_ms)
{
    char *port = strdupa(address), *host = strsep(&port, ":");
    struct addrinfo *found;
    if (port == NULL || getaddrinfo(host, port, &(struct addrinfo){.ai_family = AF_INET}, &found) != 0) {
        errx(EXIT_FAILURE, "%s is no host:port", address);
    }
    call_timeout_ms = timeout_ms;
    unsigned flags = MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD;
    if (MHD_start_daemon(flags, 0, NULL, NULL, serve, NULL, MHD_OPTION_SOCK_ADDR, found->ai_addr, MHD_OPTION_END) == NULL) {
        err(EXIT_FAILURE, "listening at %s", address);
    }
    freeaddrinfo(found);
}
