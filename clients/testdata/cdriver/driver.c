/* The C client's driver for the conformance suite. It makes the worst host that it can: SIGPIPE kills it,
 * a timer interrupts its system calls, it clears its environment, and it checks errno after every call. */
#include <conan.h>
#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static void tick(int number) { (void)number; }

static void hit(void *point) { conan_hit((int)(intptr_t)point); }

static void *hit_often(void *point) {
    for (int i = 0; i < 100; i++) {
        hit(point);
    }
    return NULL;
}

static void storm(void *point) {
    pthread_t threads[8];
    for (int i = 0; i < 8; i++) {
        pthread_create(&threads[i], NULL, hit_often, point);
    }
    for (int i = 0; i < 8; i++) {
        pthread_join(threads[i], NULL);
    }
}

/* Parent and child call at once, which would garble a connection that they shared. */
static void fork_and_hit(void *point) {
    pid_t child = fork();
    hit_often(point);
    if (child == 0) {
        _exit(0);
    }
    waitpid(child, NULL, 0);
}

static void obey(const char *verb, const uint64_t *n, char *answer, size_t room) {
    void *point = (void *)(intptr_t)n[0];
    if (strcmp(verb, "hit") == 0) {
        hit(point);
    } else if (strcmp(verb, "storm") == 0) {
        storm(point);
    } else if (strcmp(verb, "fork") == 0) {
        fork_and_hit(point);
    } else if (strcmp(verb, "background") == 0) {
        conan_later(1000, hit, point);
    } else if (strcmp(verb, "identify") == 0) {
        conan_identify(n[0]);
    } else if (strcmp(verb, "became") == 0) {
        conan_became((enum conan_role)n[0], n[1]);
    } else if (strcmp(verb, "committed") == 0) {
        conan_committed(n[0], n[1], n[2]);
    } else if (strcmp(verb, "granted") == 0) {
        conan_granted(n[0], n[1]);
    } else if (strcmp(verb, "truncated") == 0) {
        conan_truncated(n[0]);
    } else if (strcmp(verb, "restored") == 0) {
        conan_restored(n[0], n[1] != 0);
    } else if (strcmp(verb, "checksum") == 0) {
        snprintf(answer, room, "%" PRIx64, conan_checksum("foobar", (size_t)n[0]));
    } else if (strcmp(verb, "trigger") == 0) {
        struct conan_action a =
            conan_trigger((enum conan_when)n[0], (enum conan_role)n[1], (enum conan_op)n[2], (int)n[3], n[4]);
        snprintf(answer, room, "%s %" PRId64 " %" PRId64 " %" PRId64, a.drop ? "true" : "false", a.term_by, a.delay_ns,
                 a.duplicate_ns);
    } else {
        abort();
    }
}

int main(void) {
    unsetenv("CONAN_ADDRESS");
    signal(SIGPIPE, SIG_DFL);
    /* Even with SA_RESTART, poll and nanosleep return early. */
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = tick, .sa_flags = SA_RESTART}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 2000}, {0, 2000}}, NULL);
    char line[256];
    while (fgets(line, sizeof line, stdin) != NULL) {
        char verb[16] = "", answer[128] = "ok";
        uint64_t n[5] = {0};
        sscanf(line, "%15s %" SCNu64 " %" SCNu64 " %" SCNu64 " %" SCNu64 " %" SCNu64, verb, n, n + 1, n + 2, n + 3, n + 4);
        errno = EDOM;
        obey(verb, n, answer, sizeof answer);
        puts(errno == EDOM ? answer : "errno was changed");
        fflush(stdout);
    }
    return 0;
}
