package jsonlines

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"conan.example/conan/internal/child"
)

func TestALineOverTheLimitIsRefusedByName(t *testing.T) {
	const limit = 1 << 20
	for size, refused := range map[int]bool{limit - 1: false, limit + 1: true} {
		process, err := child.StartPiped(exec.CommandContext(t.Context(), "sh", "-c", fmt.Sprintf("head -c %d /dev/zero; echo", size)))
		if err != nil {
			t.Fatal(err)
		}
		program, read := Talk(process, limit), 0
		for line := range program.Replies {
			read += len(line)
		}
		program.Stop(0)
		if strings.Contains(program.Err.Error(), "over 1 MiB") != refused || (read == size) == refused {
			t.Errorf("of a line of %d bytes, %d were read; then the program %v", size, read, program.Err)
		}
	}
}
