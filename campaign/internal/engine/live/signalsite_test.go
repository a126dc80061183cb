package live

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

const crasher = `#include <stdio.h>
#include <stdlib.h>
#include <string.h>
char *volatile nowhere;
static void append_entry(void) { *nowhere = 1; }
static void count_votes(void) { printf("%zu", strlen(nowhere)); }
static void give_up(void) { abort(); }
int main(int count, char **args) {
	fputs("last words\n", stderr);
	if (*args[1] == 'a') append_entry();
	if (*args[1] == 'c') count_votes();
	give_up();
}`

func TestASignalIsTracedToItsFunction(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux preloads the library")
	}
	program := filepath.Join(t.TempDir(), "crasher")
	compile := exec.Command("cc", "-o", program, "-x", "c", "-")
	compile.Stdin = strings.NewReader(crasher)
	if output, err := compile.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for function, signal := range map[string]string{"append_entry": "segmentation fault", "count_votes": "segmentation fault", "give_up": "aborted"} {
		crash := exec.Command(program, function)
		crash.Dir, crash.Env = t.TempDir(), preloadFor(program)
		output, err := crash.CombinedOutput()
		if site, rest := signalSite(string(output)); site != function || rest != "last words\n" || !strings.Contains(err.Error(), signal) {
			t.Errorf("%s: %v in %q\n%s", function, err, site, output)
		}
	}
	if self, err := os.Executable(); err != nil || preloadFor(self) != nil {
		t.Errorf("a Go program gets the library too: %v", err)
	}
}
