/* A node of the key-value store in ../ckv, on the C Raft library that dqlite uses (Debian's libraft-dev). */
#include <err.h>
#include <raft.h>
#include <raft/uv.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "kv.h"

enum { CALL_TIMEOUTS = 5 };

static struct raft raft;

/* The library may only be used on its loop's thread, so other threads hand it one errand at a time. */
static struct {
    uv_mutex_t turn;
    uv_async_t wake;
    uv_sem_t done;
    void (*run)(void *);
    void *argument;
} errand;

static void on_errand(uv_async_t *wake)
{
    (void)wake;
    errand.run(errand.argument);
    uv_sem_post(&errand.done);
}

static void run_on_loop(void (*run)(void *), void *argument)
{
    uv_mutex_lock(&errand.turn);
    errand.run = run;
    errand.argument = argument;
    uv_async_send(&errand.wake);
    uv_sem_wait(&errand.done);
    uv_mutex_unlock(&errand.turn);
}

/* padded copies text for the library, whose disk format needs a multiple of eight bytes. */
static struct raft_buffer padded(const char *text)
{
    struct raft_buffer buffer = {.len = (strlen(text) / 8 + 1) * 8};
    buffer.base = strcpy(raft_calloc(1, buffer.len), text);
    return buffer;
}

struct proposal {
    const char *command;
    int error;
};

/* The store answers the client when it applies the command. */
static void on_settled(struct raft_apply *request, int error, void *result)
{
    (void)error, (void)result;
    raft_free(request);
}

static void propose(void *argument)
{
    struct proposal *proposal = argument;
    struct raft_buffer entry = padded(proposal->command);
    struct raft_apply *request = raft_malloc(sizeof *request);
    proposal->error = raft_apply(&raft, request, &entry, 1, on_settled);
    if (proposal->error != 0) {
        raft_free(request);
        raft_free(entry.base);
    }
}

bool node_propose(const char *command)
{
    struct proposal proposal = {.command = command};
    run_on_loop(propose, &proposal);
    return proposal.error != RAFT_NOTLEADER;
}

struct status {
    bool leads;
    uint64_t term;
};

static void read_status(void *status)
{
    *(struct status *)status = (struct status){raft_state(&raft) == RAFT_LEADER, raft.current_term};
}

bool node_leads(uint64_t *term)
{
    struct status status;
    run_on_loop(read_status, &status);
    *term = status.term;
    return status.leads;
}

static int apply(struct raft_fsm *fsm, const struct raft_buffer *entry, void **result)
{
    (void)fsm;
    store_apply(entry->base, entry->len);
    *result = NULL;
    return 0;
}

static int snapshot(struct raft_fsm *fsm, struct raft_buffer *parts[], unsigned *count)
{
    (void)fsm;
    char *dump = store_dump();
    *count = 1;
    *parts = raft_malloc(sizeof **parts);
    **parts = padded(dump);
    free(dump);
    return 0;
}

static int restore(struct raft_fsm *fsm, struct raft_buffer *dump)
{
    (void)fsm;
    store_restore(dump->base, dump->len);
    raft_free(dump->base);
    return 0;
}

static void check(int error, const char *doing)
{
    if (error != 0) {
        errx(EXIT_FAILURE, "fatal: %s: %s: %s", doing, raft_strerror(error), raft_errmsg(&raft));
    }
}

/* After an error of its own, the library stops for good and tells nobody. */
static void on_loop_turn(uv_check_t *handle)
{
    (void)handle;
    check(raft_state(&raft) == RAFT_UNAVAILABLE ? RAFT_SHUTDOWN : 0, "running");
}

/* bootstrap saves "host:port,host:port" as the voters, numbered from 1, unless the node has run before. */
static void bootstrap(char *members)
{
    struct raft_configuration voters;
    raft_configuration_init(&voters);
    for (raft_id id = 1; members != NULL; id++) {
        check(raft_configuration_add(&voters, id, strsep(&members, ","), RAFT_VOTER), "adding a member");
    }
    int error = raft_bootstrap(&raft, &voters);
    check(error == RAFT_CANTBOOTSTRAP ? 0 : error, "bootstrapping");
    raft_configuration_close(&voters);
}

int main(int argc, char **argv)
{
    if (argc != 8 && argc != 9) {
        errx(EXIT_FAILURE, "usage: node ID DIR CLIENT PEER ADVERTISE MEMBERS ELECTION_MS [SNAPSHOT_EVERY]");
    }
    const char *dir = argv[2], *client = argv[3], *peer = argv[4], *advertise = argv[5];
    unsigned id = (unsigned)atoi(argv[1]), election_ms = (unsigned)atoi(argv[7]);
    signal(SIGPIPE, SIG_IGN);

    uv_loop_t *loop = uv_default_loop();
    static struct raft_uv_transport transport;
    static struct raft_io io;
    static struct raft_fsm fsm = {.version = 1, .apply = apply, .snapshot = snapshot, .restore = restore};
    check(raft_uv_tcp_init(&transport, loop), "making the transport");
    check(raft_uv_tcp_set_bind_address(&transport, peer), "choosing the address");
    check(raft_uv_init(&io, loop, dir, &transport), "opening the folder");
    check(raft_init(&raft, &io, &fsm, id, advertise), "starting");
    /* These keep the proportions of the library's defaults. */
    raft_set_election_timeout(&raft, election_ms);
    raft_set_heartbeat_timeout(&raft, election_ms / 10);
    raft_set_install_snapshot_timeout(&raft, election_ms * 30);
    raft_uv_set_connect_retry_delay(&io, election_ms);
    if (argc == 9) {
        unsigned every = (unsigned)atoi(argv[8]);
        raft_set_snapshot_threshold(&raft, every);
        raft_set_snapshot_trailing(&raft, every);
        raft_uv_set_segment_size(&io, 64 * 1024);
    }
    bootstrap(argv[6]);
    check(raft_start(&raft), "loading");

    uv_check_t watch;
    uv_check_init(loop, &watch);
    uv_check_start(&watch, on_loop_turn);
    uv_mutex_init(&errand.turn);
    uv_sem_init(&errand.done, 0);
    uv_async_init(loop, &errand.wake, on_errand);
    server_start(client, CALL_TIMEOUTS * election_ms);
    return uv_run(loop, UV_RUN_DEFAULT);
}
