package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"conan.example/conan/internal/cache"
	"conan.example/conan/internal/needs"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"conan": main})
}

func TestScripts(t *testing.T) { runScripts(t, "testdata/script") }

func TestCRaftLibrary(t *testing.T) {
	needs.Programs(t, "cc", "make")
	needs.Libraries(t, "raft", "libuv", "libcjson", "libmicrohttpd", "uuid", "libnghttp2")
	runScripts(t, "testdata/libraft")
}

func runScripts(t *testing.T, dir string) {
	// Scripts get a home of their own, but share the caches, or each would build etcd from nothing.
	names := []string{"GOCACHE", "GOMODCACHE", "GOPROXY", "GOSUMDB", "GOFLAGS", "GOTOOLCHAIN", "GOPATH"}
	output, err := exec.Command("go", append([]string{"env"}, names...)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	builds, err := cache.Dir("builds")
	if err != nil {
		t.Fatal(err)
	}
	repository, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:           dir,
		UpdateScripts: os.Getenv("UPDATE") != "",
		Setup: func(env *testscript.Env) error {
			for i, value := range strings.Split(string(output), "\n")[:len(names)] {
				env.Setenv(names[i], value)
			}
			for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy", "SSL_CERT_FILE", "SSL_CERT_DIR"} {
				if value, ok := os.LookupEnv(name); ok {
					env.Setenv(name, value)
				}
			}
			env.Setenv("CONAN_CACHE", filepath.Dir(builds))
			env.Setenv("REPOSITORY", repository)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
		// [library:NAME] asks pkg-config. In CI it always holds, so that nothing is skipped.
		Condition: func(condition string) (bool, error) {
			name, ok := strings.CutPrefix(condition, "library:")
			if !ok {
				return false, errors.New("unknown condition " + condition)
			}
			return os.Getenv("CONAN_TEST_ALL") != "" || exec.Command("pkg-config", "--exists", name).Run() == nil, nil
		},
	})
}

// exits runs a command and asserts its exit code: exits 2 conan replay missing.yaml
func exits(ts *testscript.TestScript, _ bool, args []string) {
	want, err := strconv.Atoi(args[0])
	ts.Check(err)
	got := 0
	err = ts.Exec(args[1], args[2:]...)
	if failure, ok := errors.AsType[*exec.ExitError](err); ok {
		got = failure.ExitCode()
	} else {
		ts.Check(err)
	}
	if got != want {
		ts.Fatalf("exit code %d, want %d", got, want)
	}
}
