/* A node of the key-value store in ../ckv, on DCF's public API. It keeps its data in memory and never
 * truncates the log, so after a restart DCF delivers every committed command again. */
#include <dcf_interface.h>
#include <err.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "kv.h"

enum { STREAM = 1, CALL_TIMEOUTS = 5 };

/* dcf_write fails only before it has given the entry an index. */
bool node_propose(const char *command)
{
    return dcf_write(STREAM, command, (unsigned)strlen(command), 0, NULL) == 0;
}

bool node_leads(uint64_t *term)
{
    unsigned long long current = 0;
    dcf_role_t role = DCF_ROLE_UNKNOWN;
    dcf_get_current_term_and_role(STREAM, &current, &role);
    *term = current;
    return role == DCF_ROLE_LEADER;
}

static int on_commit(unsigned stream, unsigned long long index, const char *command, unsigned size, unsigned long long key)
{
    (void)stream, (void)index, (void)key;
    store_apply(command, size);
    return 0;
}

/* A leader hears of its own term's entries here, and of earlier ones in on_commit. */
static int on_own_commit(unsigned stream, unsigned long long index, const char *command, unsigned size, unsigned long long key, int error)
{
    return error != 0 ? error : on_commit(stream, index, command, size, key);
}

static void on_log(int type, int level, const char *file, unsigned line, const char *module, const char *format, ...)
{
    (void)type, (void)level, (void)module;
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    fprintf(stderr, "%lld.%03ld %s:%u %s\n", (long long)now.tv_sec, now.tv_nsec / 1000000, file, line, message);
}

static void set(const char *name, const char *value)
{
    if (dcf_set_param(name, value) != 0) {
        errx(EXIT_FAILURE, "DCF refuses %s=%s", name, value);
    }
}

/* configuration turns "host:port,host:port" into DCF's list of members, numbered from 1. The first is
 * named leader, or nobody would campaign for twenty election timeouts. */
static char *configuration(char *members)
{
    cJSON *list = cJSON_CreateArray();
    for (int id = 1; members != NULL; id++) {
        char *port = strsep(&members, ","), *host = strsep(&port, ":");
        if (port == NULL) {
            errx(EXIT_FAILURE, "the member %s is no host:port", host);
        }
        cJSON *member = cJSON_CreateObject();
        cJSON_AddNumberToObject(member, "stream_id", STREAM);
        cJSON_AddNumberToObject(member, "node_id", id);
        cJSON_AddStringToObject(member, "ip", host);
        cJSON_AddNumberToObject(member, "port", atoi(port));
        cJSON_AddStringToObject(member, "role", id == 1 ? "LEADER" : "FOLLOWER");
        cJSON_AddItemToArray(list, member);
    }
    char *json = cJSON_PrintUnformatted(list);
    cJSON_Delete(list);
    return json;
}

int main(int argc, char **argv)
{
    if (argc < 7) {
        errx(EXIT_FAILURE, "usage: node ID DIR CLIENT PEER ADVERTISE MEMBERS [PARAMETER=VALUE]...");
    }
    const char *id = argv[1], *dir = argv[2], *client = argv[3], *peer = argv[4], *advertise = argv[5];
    if (strcmp(peer, advertise) != 0) {
        errx(EXIT_FAILURE, "DCF listens at the address that its peers dial, so it cannot run behind proxies: use --network packet");
    }
    signal(SIGPIPE, SIG_IGN);
    set("DATA_PATH", dir);
    set("LOG_LEVEL", "RUN_ERR|RUN_WAR|RUN_INF");
    for (int i = 7; i < argc; i++) {
        const char *name = strsep(&argv[i], "=");
        set(name, argv[i] != NULL ? argv[i] : "");
    }
    dcf_register_log_output(on_log);
    dcf_register_consensus_notify(on_commit);
    dcf_register_after_writer(on_own_commit);
    if (dcf_start((unsigned)atoi(id), configuration(argv[6])) != 0) {
        errx(EXIT_FAILURE, "fatal: DCF does not start: %s", dcf_get_error(dcf_get_errorno()));
    }
    char election_ms[16];
    dcf_get_param("ELECTION_TIMEOUT", election_ms, sizeof election_ms);
    server_start(client, CALL_TIMEOUTS * (unsigned)atoi(election_ms));
    for (;;) {
        pause();
    }
}
