/* The hooks and the mapped file. docs/protocol.md has the layout. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include "conan.h"
#include "conan_rpc.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define MAGIC UINT64_C(0x31764e414e4f43) /* "CONANv1" */
#define SECOND INT64_C(1000000000)

enum { SITES = 12, MESSAGE_TYPES = 64, EVENT_WORDS = 5 };
enum {
    POINT_COUNT_AT = 1,
    CAPACITY_AT = 2,
    HEAD_AT = 3,
    ARMED_POINT_AT = 4,
    ARMED_AT = 16,
    TRAFFIC_AT = 32,
    POINTS_AT = TRAFFIC_AT + SITES * MESSAGE_TYPES
};
enum { EVENT_POINT, EVENT_ROLE, EVENT_COMMIT, EVENT_IDENTITY, EVENT_VOTE, EVENT_TRUNCATION, EVENT_RESTORE };

/* Set once, before main. */
static int attached;
static _Atomic uint64_t *words; /* NULL without a mapped file: gRPC then carries everything */
static uint64_t points, capacity;

static void map_file(const char *path) {
    int file = open(path, O_RDWR | O_CLOEXEC);
    if (file < 0) {
        return;
    }
    struct stat info;
    void *memory = MAP_FAILED;
    if (fstat(file, &info) == 0 && info.st_size / 8 >= POINTS_AT) {
        memory = mmap(NULL, (size_t)info.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    }
    close(file);
    if (memory == MAP_FAILED) {
        return;
    }
    _Atomic uint64_t *header = memory;
    uint64_t size = (uint64_t)info.st_size / 8;
    points = header[POINT_COUNT_AT];
    capacity = header[CAPACITY_AT];
    if (header[0] == MAGIC && points <= size && capacity <= size &&
        POINTS_AT + points + capacity * EVENT_WORDS == size) {
        words = header;
    } else {
        munmap(memory, (size_t)info.st_size);
    }
}

/* A constructor, because servers clear or overwrite their environment early in main. */
__attribute__((constructor(101))) static void attach(void) {
    int host_errno = errno;
    const char *path = getenv("CONAN_MAP");
    attached = conan_rpc_configure(getenv("CONAN_ADDRESS"), getenv("CONAN_NODE"));
    if (attached && path != NULL) {
        map_file(path);
    }
    errno = host_errno;
}

void conan_stall(int64_t ns) {
    if (ns <= 0) {
        return;
    }
    int host_errno = errno, host_cancel;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &host_cancel);
    struct timespec left = {.tv_sec = (time_t)(ns / SECOND), .tv_nsec = (long)(ns % SECOND)};
    while (nanosleep(&left, &left) != 0 && errno == EINTR) {
    }
    pthread_setcancelstate(host_cancel, &host_cancel);
    errno = host_errno;
}

static void append(uint64_t event, uint64_t subject, uint64_t term, uint64_t checksum) {
    uint64_t slot = atomic_fetch_add(&words[HEAD_AT], 1);
    if (slot >= capacity) {
        return;
    }
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    _Atomic uint64_t *record = &words[POINTS_AT + points + slot * EVENT_WORDS];
    record[1] = (uint64_t)(now.tv_sec * SECOND + now.tv_nsec);
    record[2] = subject;
    record[3] = term;
    record[4] = checksum;
    record[0] = event; /* last, so that a kill leaves either a whole record or an empty one */
}

static void report(uint64_t event, uint64_t subject, uint64_t term, uint64_t checksum) {
    if (words != NULL) {
        append(event, subject, term, checksum);
    } else if (attached) {
        conan_rpc_call("/conan.v1.Conan/Report", (struct conan_fields){{[2] = event, subject, term, checksum}});
    }
}

void conan_hit(int point) {
    if (!attached || point < 0) {
        return;
    }
    uint64_t subject = (uint64_t)point, counted = words != NULL;
    if (counted) {
        if (subject >= points) {
            return;
        }
        atomic_fetch_add(&words[POINTS_AT + subject], 1);
        if (words[ARMED_POINT_AT] != subject + 1) {
            return;
        }
    }
    struct conan_fields request = {{[2] = EVENT_POINT, subject, [6] = counted}};
    conan_stall((int64_t)conan_rpc_call("/conan.v1.Conan/Report", request).field[1]);
}

struct conan_action conan_trigger(enum conan_when when, enum conan_role role, enum conan_op op, int message,
                                  uint64_t peer) {
    const struct conan_action pass = {0, 0, 0, 0};
    if (!attached || (unsigned)when > CONAN_AFTER || (unsigned)role > CONAN_CANDIDATE ||
        (unsigned)op > CONAN_RECEIVE || (unsigned)message >= MESSAGE_TYPES) {
        return pass;
    }
    uint64_t type = (uint64_t)message, counted = words != NULL;
    if (counted) {
        uint64_t site = ((uint64_t)when * 3 + role) * 2 + op;
        atomic_fetch_add(&words[TRAFFIC_AT + site * MESSAGE_TYPES + type], 1);
        if ((words[ARMED_AT + site] >> type & 1) == 0) {
            return pass;
        }
    }
    struct conan_fields reply =
        conan_rpc_call("/conan.v1.Conan/Trigger", (struct conan_fields){{[2] = when, role, op, type, counted, peer}});
    conan_stall((int64_t)reply.field[1]);
    return (struct conan_action){reply.field[2] != 0, (int64_t)reply.field[3], (int64_t)reply.field[4],
                                 (int64_t)reply.field[5]};
}

void conan_identify(uint64_t id) {
    static _Atomic uint64_t known;
    if (known != id && atomic_exchange(&known, id) != id) {
        report(EVENT_IDENTITY, id, 0, 0);
    }
}

void conan_became(enum conan_role role, uint64_t term) { report(EVENT_ROLE, role, term, 0); }

void conan_committed(uint64_t index, uint64_t term, uint64_t checksum) { report(EVENT_COMMIT, index, term, checksum); }

void conan_granted(uint64_t voter, uint64_t term) { report(EVENT_VOTE, voter, term, 0); }

void conan_truncated(uint64_t last) { report(EVENT_TRUNCATION, last, 0, 0); }

void conan_restored(uint64_t term, int voted) { report(EVENT_RESTORE, voted != 0, term, 0); }

uint64_t conan_checksum(const void *data, size_t size) {
    const unsigned char *bytes = data;
    uint64_t sum = UINT64_C(0xcbf29ce484222325);
    for (size_t i = 0; i < size; i++) {
        sum = (sum ^ bytes[i]) * UINT64_C(0x100000001b3);
    }
    return sum;
}

struct errand {
    int64_t ns;
    void (*run)(void *);
    void *argument;
};

static void *run_errand(void *allocated) {
    struct errand errand = *(struct errand *)allocated;
    free(allocated);
    conan_stall(errand.ns);
    errand.run(errand.argument);
    return NULL;
}

int conan_later(int64_t ns, void (*run)(void *), void *argument) {
    int host_errno = errno, result = -1;
    struct errand *errand = malloc(sizeof *errand);
    if (errand != NULL) {
        *errand = (struct errand){ns, run, argument};
        pthread_t thread;
        if (pthread_create(&thread, NULL, run_errand, errand) == 0) {
            pthread_detach(thread);
            result = 0;
        } else {
            free(errand);
        }
    }
    errno = host_errno;
    return result;
}
