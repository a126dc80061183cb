/* The state machine, and the calls that wait for it. */
#define _GNU_SOURCE
#include <err.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <time.h>
#include <uuid.h>

#include "kv.h"

struct call {
    const char *id;
    cJSON *answer;
    bool applied;
    pthread_cond_t done;
    LIST_ENTRY(call) others;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, call) waiting;
static cJSON *data;
static uint64_t applied_count;

__attribute__((constructor)) static void store_init(void)
{
    data = cJSON_CreateObject();
}

/* text returns "" for a field that is not there, which is also what an empty key holds. */
static const char *text(const cJSON *object, const char *name)
{
    const char *found = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, name));
    return found != NULL ? found : "";
}

static void execute(const cJSON *command, cJSON *answer)
{
    const char *op = text(command, "op"), *key = text(command, "key"), *value = text(command, "value");
    if (strcmp(op, "get") == 0) {
        cJSON_AddStringToObject(answer, "value", text(data, key));
        return;
    }
    if (strcmp(op, "cas") == 0) {
        bool matches = strcmp(text(data, key), text(command, "expect")) == 0;
        cJSON_AddBoolToObject(answer, "swapped", matches);
        if (!matches) {
            return;
        }
    }
    cJSON_DeleteItemFromObjectCaseSensitive(data, key);
    if (strcmp(op, "delete") != 0) {
        cJSON_AddStringToObject(data, key, value);
    }
}

static struct call *find_call(const char *id)
{
    for (struct call *call = LIST_FIRST(&waiting); call != NULL; call = LIST_NEXT(call, others)) {
        if (strcmp(call->id, id) == 0) {
            return call;
        }
    }
    return NULL;
}

void store_apply(const char *json, size_t size)
{
    cJSON *command = cJSON_ParseWithLength(json, size), *unheard = cJSON_CreateObject();
    if (command == NULL) {
        errx(EXIT_FAILURE, "fatal: the log holds a command that nobody proposed");
    }
    pthread_mutex_lock(&lock);
    struct call *call = find_call(text(command, "id"));
    execute(command, call != NULL ? call->answer : unheard);
    applied_count++;
    if (call != NULL) {
        call->applied = true;
        pthread_cond_signal(&call->done);
    }
    pthread_mutex_unlock(&lock);
    cJSON_Delete(command);
    cJSON_Delete(unheard);
}

static struct timespec deadline_after(unsigned ms)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    long long nanos = now.tv_nsec + ms * 1000000LL;
    return (struct timespec){.tv_sec = now.tv_sec + nanos / 1000000000, .tv_nsec = nanos % 1000000000};
}

enum outcome store_call(cJSON *command, cJSON *answer, unsigned timeout_ms)
{
    /* A log index would not do as the id: another leader may put its own command there. */
    uuid_t random;
    char id[UUID_STR_LEN];
    uuid_generate_random(random);
    uuid_unparse(random, id);
    cJSON_AddStringToObject(command, "id", id);
    struct call call = {.id = id, .answer = answer, .done = PTHREAD_COND_INITIALIZER};
    pthread_mutex_lock(&lock);
    LIST_INSERT_HEAD(&waiting, &call, others);
    pthread_mutex_unlock(&lock);

    char *json = cJSON_PrintUnformatted(command);
    bool proposed = node_propose(json);
    free(json);

    struct timespec deadline = deadline_after(timeout_ms);
    pthread_mutex_lock(&lock);
    while (proposed && !call.applied && pthread_cond_clockwait(&call.done, &lock, CLOCK_MONOTONIC, &deadline) == 0) {
    }
    LIST_REMOVE(&call, others);
    pthread_mutex_unlock(&lock);
    pthread_cond_destroy(&call.done);
    return call.applied ? APPLIED : proposed ? TIMED_OUT : REFUSED;
}

char *store_dump(void)
{
    cJSON *dump = cJSON_CreateObject();
    pthread_mutex_lock(&lock);
    cJSON_AddNumberToObject(dump, "applied", (double)applied_count);
    cJSON_AddItemToObject(dump, "data", cJSON_Duplicate(data, true));
    pthread_mutex_unlock(&lock);
    char *json = cJSON_PrintUnformatted(dump);
    cJSON_Delete(dump);
    return json;
}

void store_restore(const char *json, size_t size)
{
    cJSON *dump = cJSON_ParseWithLength(json, size);
    if (dump == NULL) {
        errx(EXIT_FAILURE, "fatal: a snapshot is not what the store saved");
    }
    pthread_mutex_lock(&lock);
    applied_count = (uint64_t)cJSON_GetNumberValue(cJSON_GetObjectItem(dump, "applied"));
    cJSON_Delete(data);
    data = cJSON_DetachItemFromObject(dump, "data");
    pthread_mutex_unlock(&lock);
    cJSON_Delete(dump);
}
