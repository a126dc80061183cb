package bounded

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestLimit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "full")
	if err := os.WriteFile(path, make([]byte, 1<<20), 0o600); err != nil {
		t.Fatal(err)
	}
	if data, err := ReadFile(path, 1); err != nil || len(data) != 1<<20 {
		t.Errorf("read %d bytes of a file at the limit: %v", len(data), err)
	}
	if _, err := ReadFile("/dev/zero", 1); err == nil || !strings.Contains(err.Error(), "/dev/zero:1: the file is larger than the limit of 1 MiB") {
		t.Errorf("an endless file gave %v", err)
	}
}
