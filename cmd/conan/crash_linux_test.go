package main

import (
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/spf13/cobra"
)

var crashes = map[string]func(){
	"panic: in a goroutine": func() {
		go panic("in a goroutine")
		select {}
	},
	"fatal error: sync: unlock": func() { new(sync.Mutex).Unlock() },
}

// The tests' own conan crashes as it sets up its commands, if it is asked to.
func init() {
	if crash := crashes[os.Getenv("CONAN_TEST_CRASH")]; crash != nil {
		commands = append(commands, func(*console) *cobra.Command {
			crash()
			return nil
		})
	}
}

func TestACrashDoesNotPassForBadUsage(t *testing.T) {
	for message := range crashes {
		cmd := exec.CommandContext(t.Context(), "sh", "-c", "ulimit -c 0; exec conan")
		cmd.Env = append(os.Environ(), "CONAN_TEST_CRASH="+message)
		output, err := cmd.CombinedOutput()
		if cmd.ProcessState.Sys().(syscall.WaitStatus).Signal() != syscall.SIGABRT || !strings.HasPrefix(string(output), message) {
			t.Errorf("%s ended with %v: %.200s", message, err, output)
		}
	}
}
