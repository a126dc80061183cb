// Package etcd describes etcd 3.5 to 3.7. It imports system, history and the helpers under internal.
package etcd

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/semver"

	"conan.example/conan/internal/artifact"
	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/system"
)

const (
	defaultVersion = "v3.7.4"
	serverModule   = "go.etcd.io/etcd/server/v3"
)

var stockTiming = system.Timing{Heartbeat: 100 * time.Millisecond, Election: time.Second}

const mainSource = `package main

import (
	"os"

	"` + serverModule + `/etcdmain"
)

func main() { etcdmain.Main(os.Args) }
`

// Settings that no flag reaches in every release. Without the variable they change nothing.
var patches = []artifact.Patch{
	{
		// Each node would otherwise fill 128 MB of RAM disk with empty log segments at boot.
		Packages: []string{serverModule + "/storage/wal", serverModule + "/wal"},
		Source: `import "os"

func init() {
	if os.Getenv("CONAN_SHORT_ROUNDS") != "" {
		SegmentSizeBytes = 256 << 10
	}
}`,
	},
	{
		// CONAN_CONFIG sets whole-number fields whose flags are missing, or named otherwise, in some releases.
		Packages: []string{serverModule + "/embed"},
		Hooks:    []artifact.Hook{{Function: "StartEtcd", Code: "conanConfigure($1)"}},
		Source: `import (
	"fmt"
	"os"
	"reflect"
	"strings"
)

func conanConfigure(config *Config) {
	for _, setting := range strings.Fields(os.Getenv("CONAN_CONFIG")) {
		parts := strings.SplitN(setting, "=", 2)
		for _, name := range []string{parts[0], "Experimental" + parts[0]} {
			if field := reflect.ValueOf(config).Elem().FieldByName(name); field.IsValid() {
				if _, err := fmt.Sscan(parts[1], field.Addr().Interface()); err != nil {
					fmt.Fprintln(os.Stderr, "CONAN_CONFIG:", setting, err)
					os.Exit(2)
				}
			}
		}
	}
}`,
	},
	{
		// On its first start a node asks each peer in turn whether it has been a member before. Peers that
		// start together all listen before any answers, and each question would wait for a second.
		Packages: []string{serverModule + "/etcdserver"},
		Hooks:    []artifact.Hook{{Function: "isMemberBootstrapped", Code: "$5 = conanShorten($5)"}},
		Source: `import (
	"os"
	"time"
)

func conanShorten(timeout time.Duration) time.Duration {
	if os.Getenv("CONAN_SHORT_TIMERS") != "" {
		return 20 * time.Millisecond
	}
	return timeout
}`,
	},
}

// Release describes etcd as built from its Go module.
func Release(version string) (*system.System, error) {
	if version == "" {
		version = defaultVersion
	}
	version = "v" + strings.TrimPrefix(strings.ToLower(version), "v")
	if line := semver.MajorMinor(version); semver.Canonical(version) != version || semver.Major(line) != "v3" || semver.Compare(line, "v3.5") < 0 {
		return nil, exit.Inputf("unknown etcd version %q: give a whole release of the 3.5, 3.6 or 3.7 line, such as etcd@%s", version, defaultVersion)
	}
	return describe("etcd@"+version, artifact.Recipe{
		Files:   map[string]string{"main.go": mainSource},
		Require: []string{serverModule + "@" + version},
		Main:    ".",
		Search:  []string{serverModule},
	}), nil
}

// Checkout describes the etcd whose source is at dir, or returns nil if dir holds something else.
func Checkout(dir string) *system.System {
	for _, main := range []string{"server", "."} {
		if data, err := os.ReadFile(filepath.Join(dir, main, "go.mod")); err == nil && modfile.ModulePath(data) == serverModule {
			return describe(dir, artifact.Recipe{Dir: dir, Main: main})
		}
	}
	return nil
}

func describe(target string, recipe artifact.Recipe) *system.System {
	recipe.Name, recipe.Env, recipe.Patches = "etcd", []string{"CGO_ENABLED=0"}, patches
	return &system.System{
		Name:         "etcd",
		Target:       target,
		Recipe:       recipe,
		Nodes:        5,
		SmallerSizes: []int{3, 1},
		Timing:       system.Timing{Heartbeat: 20 * time.Millisecond, Election: 100 * time.Millisecond},
		StockTiming:  stockTiming,
		Operations:   operations,
		Knobs:        knobs,
		Launch:       launch,
		Connect:      connect,
		Membership:   membership{},
		FatalLogs:    []*regexp.Regexp{regexp.MustCompile(`"level":"fatal".*?"msg":"([^"]*)"`)},
		LeavingLogs:  []*regexp.Regexp{stoppedWhileStarting},
	}
}

// A member that is removed before it has begun to serve stops as it should, but says so in a fatal line.
var stoppedWhileStarting = regexp.MustCompile(`"msg":"listener failed","error":"server is stopping"`)
