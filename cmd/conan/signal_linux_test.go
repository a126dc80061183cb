package main

import (
	"bufio"
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"conan.example/conan/internal/results"
)

// leftovers returns the processes whose environment or working folder names the scratch folder: Conan, its nodes and its janitor.
func leftovers(scratch string) []string {
	var found []string
	paths, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, path := range paths {
		dir, _ := os.Readlink(filepath.Join(filepath.Dir(path), "cwd"))
		if environment, _ := os.ReadFile(path); bytes.Contains(environment, []byte(scratch)) || strings.HasPrefix(dir, scratch) {
			found = append(found, filepath.Dir(path))
		}
	}
	return found
}

func TestSignalLeavesRoundsAndNothingElse(t *testing.T) {
	for _, engine := range []string{"sim", "live"} {
		t.Run(engine, func(t *testing.T) { testSignals(t, engine) })
	}
}

func testSignals(t *testing.T, engine string) {
	for signal, wantCode := range map[syscall.Signal]int{syscall.SIGINT: 130, syscall.SIGTERM: 130, syscall.SIGKILL: -1} {
		t.Run(signal.String(), func(t *testing.T) {
			scratch, err := os.MkdirTemp("", "conan")
			if err != nil {
				t.Fatal(err)
			}
			defer os.RemoveAll(scratch)
			out := filepath.Join(t.TempDir(), "out")
			cmd := exec.CommandContext(t.Context(), "conan", "campaign", "--nodes=3", "--jobs=2", "--faults=pause", "--engine", engine, "--out", out)
			cmd.Env = append(os.Environ(), "CONAN_SCRATCH="+scratch)
			stderr, err := cmd.StderrPipe()
			if err == nil {
				err = cmd.Start()
			}
			if err != nil {
				t.Fatal(err)
			}
			for lines := bufio.NewScanner(stderr); lines.Scan() && !strings.HasPrefix(lines.Text(), "round 1/"); {
				t.Log(lines.Text())
			}
			await(t, "nodes ran", func() bool { return len(leftovers(scratch)) >= 5 })
			all := leftovers(scratch)
			if err := cmd.Process.Signal(signal); err != nil {
				t.Fatal(err)
			}
			// A scheduler ends a job by signalling each of its processes.
			for _, process := range all {
				if pid, _ := strconv.Atoi(filepath.Base(process)); signal == syscall.SIGTERM && pid != cmd.Process.Pid {
					_ = syscall.Kill(pid, signal)
				}
			}
			if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != wantCode {
				t.Errorf("ended with %s", cmd.ProcessState)
			}
			await(t, "all was cleaned up", func() bool {
				files, _ := os.ReadDir(scratch)
				return len(leftovers(scratch)) == 0 && len(files) == 0
			})
			if campaign, _, records, err := results.Read(out); err != nil || len(records) == 0 || campaign.Finished {
				t.Errorf("%d rounds were kept, finished is %v: %v", len(records), campaign.Finished, err)
			}
		})
	}
}

func await(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("it never happened that %s", what)
		}
	}
}
