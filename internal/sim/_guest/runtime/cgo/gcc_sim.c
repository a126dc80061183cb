// C code goes around package syscall. These definitions take the place of the C library's, because the
// linker prefers a program's own symbols. They give C the simulation's time, chance and disk, and refuse
// what would escape it.

#undef _FORTIFY_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

// REPLACE defines a function under the C library's name, without clashing with that name's declaration.
#define REPLACE(result, name, parameters) \
	result sim_##name parameters __asm__(#name) __attribute__((weak)); \
	result sim_##name parameters

#define SECOND 1000000000LL
#define EPOCH 1800000000LL // runtime.SimEpoch
#define DRIFT_UNIT 1024    // runtime.simDriftUnit
#define FIRST_PID 1000     // syscall.simFirstPID
#define REFUSAL_SIZE 512
#define ROOT "/proc/self/fd/4" // syscall.Root

// The layout of runtime.simProcess. The pointer is null until package runtime/cgo is initialized.
struct sim_process {
	int64_t *clock;
	char *refusal;
	uint64_t seed;
	int64_t machine;
	void (*sleep)(void *);
	void (*serve)(void *);
	struct { int64_t since, offset, drift, jump; } *skew; // runtime.SimSkew
} *x_cgo_sim_process;

extern void (*x_crosscall2_ptr)(void (*)(void *), void *, int, size_t);

static int refuse(const char *refusal) {
	if (x_cgo_sim_process && x_cgo_sim_process->refusal) {
		snprintf(x_cgo_sim_process->refusal, REFUSAL_SIZE, "%s", refusal);
	}
	fprintf(stderr, "conan: cannot simulate this program: %s\n", refusal);
	_exit(2);
}

REPLACE(int, pthread_create, (void)) { return refuse("thread: started a thread from C"); }
REPLACE(int, thrd_create, (void)) { return refuse("thread: started a thread from C"); }
REPLACE(int, fork, (void)) { return refuse("child: called fork from C"); }
REPLACE(int, vfork, (void)) { return refuse("child: called vfork from C"); }
REPLACE(int, posix_spawn, (void)) { return refuse("child: called posix_spawn from C"); }
REPLACE(int, posix_spawnp, (void)) { return refuse("child: called posix_spawnp from C"); }
REPLACE(int, system, (void)) { return refuse("child: called system from C"); }
REPLACE(int, popen, (void)) { return refuse("child: called popen from C"); }
REPLACE(int, socket, (void)) { return refuse("socket: opened a socket from C"); }
REPLACE(int, getaddrinfo, (void)) { return refuse("dns: looked up a name from C"); }
REPLACE(int, gethostbyname, (void)) { return refuse("dns: looked up a name from C"); }

REPLACE(pid_t, getpid, (void)) { return FIRST_PID + (x_cgo_sim_process ? x_cgo_sim_process->machine : 0); }

// The process id above is not the real one, so a signal must never go to the process that really has it.
REPLACE(int, kill, (void)) { return refuse("child: sent a signal from C"); }

// Time.

static int64_t monotonic(void) {
	struct sim_process *p = x_cgo_sim_process;
	return p ? *p->clock + p->skew->offset + (*p->clock - p->skew->since) * p->skew->drift / DRIFT_UNIT : 0;
}

static int64_t wall(void) { return EPOCH * SECOND + monotonic() + (x_cgo_sim_process ? x_cgo_sim_process->skew->jump : 0); }

REPLACE(int, clock_gettime, (clockid_t clock, struct timespec *t)) {
	int64_t now = clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE ? wall() : monotonic();
	t->tv_sec = now / SECOND;
	t->tv_nsec = now % SECOND;
	return 0;
}

REPLACE(int, gettimeofday, (struct timeval *t, void *zone)) {
	if (t) {
		t->tv_sec = wall() / SECOND;
		t->tv_usec = wall() % SECOND / 1000;
	}
	return 0;
}

REPLACE(time_t, time, (time_t *t)) {
	time_t seconds = wall() / SECOND;
	if (t) {
		*t = seconds;
	}
	return seconds;
}

// Sleeping calls back into Go, so that other goroutines run. SQLite sleeps while it waits for their locks.
static int sleep_for(int64_t ns) {
	if (x_cgo_sim_process) {
		x_crosscall2_ptr(x_cgo_sim_process->sleep, &ns, sizeof ns, 0);
	}
	return 0;
}

REPLACE(int, nanosleep, (const struct timespec *t, struct timespec *left)) { return sleep_for(t->tv_sec * SECOND + t->tv_nsec); }
REPLACE(int, usleep, (unsigned microseconds)) { return sleep_for(microseconds * 1000LL); }
REPLACE(unsigned, sleep, (unsigned seconds)) { return sleep_for(seconds * SECOND); }

// Chance.

struct stream {
	uint64_t purpose, draws;
};

static struct stream entropy = {1, 0};

static uint64_t draw(struct stream *s) {
	uint64_t x = (x_cgo_sim_process ? x_cgo_sim_process->seed : 0) + ((s->purpose << 56) + ++s->draws) * 0x9e3779b97f4a7c15ULL;
	x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9ULL;
	x = (x ^ x >> 27) * 0x94d049bb133111ebULL;
	return x ^ x >> 31;
}

static void fill(void *buffer, size_t size) {
	size_t i;
	for (i = 0; i < size; i++) {
		((unsigned char *)buffer)[i] = draw(&entropy);
	}
}

REPLACE(ssize_t, getrandom, (void *buffer, size_t size, unsigned flags)) {
	fill(buffer, size);
	return size;
}

REPLACE(int, getentropy, (void *buffer, size_t size)) {
	fill(buffer, size);
	return 0;
}

// Files.

// serve has package syscall make a call that may change the disk.
static long serve(long number, long a, long b, long c, long d) {
	struct { long result, a, b, c, d, served; } call = {number, a, b, c, d, 0};
	if (x_cgo_sim_process) {
		x_crosscall2_ptr(x_cgo_sim_process->serve, &call, sizeof call, 0);
	}
	if (!call.served) {
		return syscall(number, a, b, c, d);
	}
	if (call.result < 0) {
		errno = -call.result;
		return -1;
	}
	return call.result;
}

// A signal handler may print, and could not call into Go.
REPLACE(ssize_t, write, (int fd, const void *data, size_t size)) {
	return fd <= 2 ? syscall(SYS_write, fd, data, size) : serve(SYS_write, fd, (long)data, size, 0);
}

REPLACE(ssize_t, pwrite, (int fd, const void *data, size_t size, off_t at)) { return serve(SYS_pwrite64, fd, (long)data, size, at); }
REPLACE(ssize_t, pwrite64, (int fd, const void *data, size_t size, off_t at)) { return serve(SYS_pwrite64, fd, (long)data, size, at); }
REPLACE(int, ftruncate, (int fd, off_t size)) { return serve(SYS_ftruncate, fd, size, 0, 0); }
REPLACE(int, ftruncate64, (int fd, off_t size)) { return serve(SYS_ftruncate, fd, size, 0, 0); }
REPLACE(int, mkdir, (const char *path, int mode)) { return serve(SYS_mkdirat, AT_FDCWD, (long)path, mode, 0); }
REPLACE(int, unlink, (const char *path)) { return serve(SYS_unlinkat, AT_FDCWD, (long)path, 0, 0); }
REPLACE(int, rmdir, (const char *path)) { return serve(SYS_unlinkat, AT_FDCWD, (long)path, AT_REMOVEDIR, 0); }
REPLACE(int, rename, (const char *from, const char *to)) { return serve(SYS_renameat, AT_FDCWD, (long)from, AT_FDCWD, (long)to); }
REPLACE(int, fsync, (int fd)) { return serve(SYS_fsync, fd, 0, 0, 0); }
REPLACE(int, fdatasync, (int fd)) { return serve(SYS_fdatasync, fd, 0, 0, 0); }
REPLACE(int, syncfs, (int fd)) { return serve(SYS_syncfs, fd, 0, 0, 0); }
REPLACE(int, msync, (void *address, size_t size, int flags)) { return serve(SYS_msync, (long)address, size, flags, 0); }
REPLACE(void, sync, (void)) { serve(SYS_sync, 0, 0, 0, 0); }

// The random device is a file of drawn bytes, enough for a library to seed its own generator.
static int open_random_device(void) {
	unsigned char bytes[4096];
	int fd = syscall(SYS_memfd_create, "random", 0);
	if (fd >= 0) {
		fill(bytes, sizeof bytes);
		syscall(SYS_pwrite64, fd, bytes, sizeof bytes, 0L);
	}
	return fd;
}

static int open_file(const char *path, int flags, int mode) {
	if (strcmp(path, "/dev/urandom") == 0 || strcmp(path, "/dev/random") == 0) {
		return open_random_device();
	}
	return serve(SYS_openat, AT_FDCWD, (long)path, flags, mode);
}

REPLACE(int, open, (const char *path, int flags, int mode)) { return open_file(path, flags, mode); }
REPLACE(int, open64, (const char *path, int flags, int mode)) { return open_file(path, flags, mode); }

static int is_under(const char *path, const char *folder) {
	size_t length = strlen(folder);
	return length > 0 && strncmp(path, folder, length) == 0 && (path[length] == '/' || path[length] == 0);
}

// ROOT and its parents look like plain directories, because SQLite resolves the links in a database's path.
static int stat_link(const char *path, void *stat) {
	return is_under(ROOT, path) ? syscall(SYS_stat, ROOT, stat) : syscall(SYS_lstat, path, stat);
}

REPLACE(int, lstat, (const char *path, void *stat)) { return stat_link(path, stat); }
REPLACE(int, lstat64, (const char *path, void *stat)) { return stat_link(path, stat); }

REPLACE(char *, getcwd, (char *buffer, size_t size)) {
	char root[PATH_MAX] = "", real[PATH_MAX], shown[sizeof ROOT + PATH_MAX];
	int inside;
	if (syscall(SYS_getcwd, real, sizeof real) < 0 || syscall(SYS_readlink, ROOT, root, sizeof root - 1) < 0) {
		return NULL;
	}
	inside = is_under(real, root);
	snprintf(shown, sizeof shown, "%s%s", inside ? ROOT : "", inside ? real + strlen(root) : real);
	if (!buffer && size == 0) {
		return strdup(shown);
	}
	if (strlen(shown) >= size) {
		errno = ERANGE;
		return NULL;
	}
	buffer = buffer ? buffer : malloc(size);
	return buffer ? strcpy(buffer, shown) : NULL;
}
