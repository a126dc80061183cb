/* A replicated key-value store over HTTP, which the DCF and libraft examples share. Every call, reads
 * too, is a command in the consensus log, and is answered when this node applies it. So the store is
 * linearizable exactly if the library delivers the same commands, in the same order, to every node. */
#ifndef KV_H
#define KV_H

#include <cJSON.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Each example supplies these two. Any thread may call them. */

/* node_propose returns false only if the command will never be in the log. */
bool node_propose(const char *command);
bool node_leads(uint64_t *term);

/* store.c */

enum outcome { APPLIED, REFUSED, TIMED_OUT };

/* store_call fills in answer if the command was applied. */
enum outcome store_call(cJSON *command, cJSON *answer, unsigned timeout_ms);
void store_apply(const char *command, size_t size);
/* store_dump returns JSON text that store_restore reads. The caller frees it. */
char *store_dump(void);
void store_restore(const char *dump, size_t size);

/* server.c */

/* server_start serves at "host:port" on threads of its own, or exits. */
void server_start(const char *address, unsigned timeout_ms);

#endif
