/* The Conan Client for C and C++: the calls that an instrumented node makes. They are safe from any
 * thread and after fork, keep errno, and do nothing when Conan is absent or dead.
 *
 * Instrumenting includes this header in other people's code, so it keeps to C89 and <stdint.h>. */
#ifndef CONAN_CLIENT_H
#define CONAN_CLIENT_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The three fields of a trigger point. */
enum conan_when { CONAN_BEFORE, CONAN_AFTER };
enum conan_role { CONAN_FOLLOWER, CONAN_LEADER, CONAN_CANDIDATE };
enum conan_op { CONAN_SEND, CONAN_RECEIVE };

/* What the caller must do with a message. All zero lets it pass. */
struct conan_action {
    int drop;
    int64_t term_by;      /* add to the message's term, wrapping */
    int64_t delay_ns;     /* hold the message, and let later ones pass */
    int64_t duplicate_ns; /* deliver it again this long after the first time */
};

/* Counts a state change point. It blocks while a stall lasts. */
void conan_hit(int point);

/* Marks a trigger point, and blocks while a stall lasts. The message is the type's place in the hook
 * rule's list. The peer is the other node's id, as that node gave it to conan_identify, or 0. */
struct conan_action conan_trigger(enum conan_when when, enum conan_role role, enum conan_op op, int message,
                                  uint64_t peer);

/* Reports the consensus library's own id for this node. Repeating it costs nothing. */
void conan_identify(uint64_t id);

/* Reports the node's new role. */
void conan_became(enum conan_role role, uint64_t term);

/* Reports a log entry that is committed and saved. */
void conan_committed(uint64_t index, uint64_t term, uint64_t checksum);

/* Reports that another node has given this one its vote. A pre-vote is none. */
void conan_granted(uint64_t voter, uint64_t term);

/* Reports that the log has become shorter, and now ends at that index. */
void conan_truncated(uint64_t last);

/* Reports, before the node handles any message, the term that it starts in and whether it has voted in it. */
void conan_restored(uint64_t term, int voted);

/* A checksum for conan_committed: 64-bit FNV-1a. */
uint64_t conan_checksum(const void *data, size_t size);

/* Blocks the thread for ns nanoseconds, whatever signals arrive, to delay a message that cannot be held. */
void conan_stall(int64_t ns);

/* Calls run(argument) on a new thread after ns nanoseconds, to deliver a held message. It returns 0,
 * or -1 if there is no thread to be had. */
int conan_later(int64_t ns, void (*run)(void *), void *argument);

#ifdef __cplusplus
}
#endif

#endif
