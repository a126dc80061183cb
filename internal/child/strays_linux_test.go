package child

import (
	"os/exec"
	"syscall"
	"testing"
)

func TestRemoveScratchKillsItsOwnDaemonsOnly(t *testing.T) {
	daemon := func(owner string) *exec.Cmd {
		cmd := exec.Command("sleep", "600")
		cmd.Env, cmd.SysProcAttr = []string{OwnedBy(owner)}, &syscall.SysProcAttr{Setsid: true}
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		// Start may return before the kernel shows the new environment.
		for !isOwnedBy(cmd.Process.Pid, owner) {
			continue
		}
		return cmd
	}
	scratch := t.TempDir()
	own, inner, other := daemon(scratch), daemon(scratch+"/7"), daemon(scratch+"7")
	if err := RemoveScratch(scratch); err != nil {
		t.Fatal(err)
	}
	for cmd, want := range map[*exec.Cmd]string{own: "signal: killed", inner: "signal: killed", other: "signal: terminated"} {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		if _ = cmd.Wait(); cmd.ProcessState.String() != want {
			t.Errorf("the daemon with %s ended with %s", cmd.Env, cmd.ProcessState)
		}
	}
}
