//go:build cgo

package network

/*
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <linux/nsfs.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

static void conan_fail(const char *doing, const char *what) {
	fprintf(stderr, "conan: %s %s: %s\n", doing, what, strerror(errno));
	_exit(127);
}

// Called as "conan-enter NAMESPACE [PROGRAM ARGV...]", this binary joins the namespace and becomes
// the program. Only a process with one thread may join a user namespace, so this runs before Go does.
__attribute__((constructor)) static void conan_enter(void) {
	if (strcmp(program_invocation_name, "conan-enter") != 0) return;

	// Only glibc hands a constructor its arguments.
	FILE *cmdline = fopen("/proc/self/cmdline", "re");
	if (!cmdline) conan_fail("reading", "the command line");
	char **args = NULL;
	size_t count = 0;
	for (;; count++) {
		size_t size = 0;
		char *arg = NULL;
		if (!(args = realloc(args, (count + 1) * sizeof *args))) conan_fail("reading", "the command line");
		if (getdelim(&arg, &size, 0, cmdline) < 0) break;
		args[count] = arg;
	}
	args[count] = NULL;
	if (count < 2) _exit(127);

	int net = open(args[1], O_RDONLY | O_CLOEXEC);
	int user = net < 0 ? -1 : ioctl(net, NS_GET_USERNS);
	if (user < 0 || setns(user, CLONE_NEWUSER) || setns(net, CLONE_NEWNET)) conan_fail("entering the namespace", args[1]);
	if (count < 4) _exit(0);
	execv(args[2], args + 3);
	conan_fail("starting", args[2]);
}
*/
import "C"

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

const (
	enterName = "conan-enter"
	// Unlike the binary's path, this still works after an upgrade has replaced it.
	ownBinary = "/proc/self/exe"
)

func init() {
	if len(os.Args) > 0 && os.Args[0] == enterName {
		fmt.Fprintln(os.Stderr, "this binary was linked without its C constructors")
		os.Exit(127)
	}
}

// commandIn makes a direct child that runs in a network namespace. With no args it enters and exits.
func commandIn(ctx context.Context, namespace *os.File, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, ownBinary)
	cmd.Args = []string{enterName, fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), namespace.Fd())}
	if len(args) == 0 {
		return cmd
	}
	program := args[0]
	// Any other path counts from the Dir that the caller has yet to set.
	if filepath.IsAbs(program) || filepath.Base(program) == program {
		program, cmd.Err = exec.LookPath(program)
	}
	cmd.Args = append(append(cmd.Args, program), args...)
	return cmd
}
