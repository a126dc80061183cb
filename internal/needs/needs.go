// Package needs lets a test say what it needs of the machine. The test is skipped where that is missing,
// and fails instead if CONAN_TEST_ALL is set, as it is in CI. It imports nothing of Conan's.
package needs

import (
	"fmt"
	"os"
	"os/exec"
	"testing"
)

// Programs skips the test unless all of them are on PATH.
func Programs(t testing.TB, names ...string) {
	t.Helper()
	for _, name := range names {
		if _, err := exec.LookPath(name); err != nil {
			Skip(t, name+" is not on PATH")
		}
	}
}

// Libraries skips the test unless pkg-config knows all of them.
func Libraries(t testing.TB, names ...string) {
	t.Helper()
	Programs(t, "pkg-config")
	for _, name := range names {
		if exec.Command("pkg-config", "--exists", name).Run() != nil {
			Skip(t, "pkg-config does not find "+name)
		}
	}
}

// Skip is for any other need that this machine does not meet.
func Skip(t testing.TB, why string) {
	t.Helper()
	if os.Getenv("CONAN_TEST_ALL") != "" {
		t.Fatalf("%s, and CONAN_TEST_ALL forbids skipping", why)
	}
	// Without -v, go test shows nothing of a package that passes.
	if terminal, err := os.OpenFile("/dev/tty", os.O_WRONLY, 0); err == nil {
		fmt.Fprintf(terminal, "skipped %s: %s\n", t.Name(), why)
		terminal.Close()
	}
	t.Skip(why)
}
