package hashicorp_test

import (
	"slices"
	"strings"
	"testing"

	"conan.example/conan/instrument"
	"conan.example/conan/internal/artifact"
	"conan.example/conan/targets/internal/hashicorp"
)

// A dependency that needs a newer library must not raise the version unnoticed.
func TestTheVersionAskedForIsTheOneBuilt(t *testing.T) {
	if testing.Short() {
		t.Skip("downloads the library")
	}
	for asked, want := range map[string]string{"": "v1.7.2", "1.3.8": "v1.3.8", "V1.6.0": "v1.6.0", "v1.8.0": "v1.8.0"} {
		system, err := hashicorp.Release(asked)
		if err != nil {
			t.Fatal(err)
		}
		_, build, err := instrument.Diff(t.Context(), system.Recipe, artifact.Options{Points: []artifact.Point{}})
		if err != nil {
			t.Fatal(err)
		}
		if system.Target != "hashicorp-raft@"+want || build.Library != "github.com/hashicorp/raft@"+want {
			t.Errorf("%q is the target %s, built on %s", asked, system.Target, build.Library)
		}
	}
}

// Stored sequences name these markers, so a change to discovery must not lose one.
func TestTheMarkersOfVersionOneRemain(t *testing.T) {
	if testing.Short() {
		t.Skip("downloads the library")
	}
	system, err := hashicorp.Release("")
	if err != nil {
		t.Fatal(err)
	}
	_, build, err := instrument.Diff(t.Context(), system.Recipe, artifact.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, marker := range []string{
		"electSelf", "startStopReplication", "dispatchLogs", "appendConfigurationEntry", "verifyLeader", "processLogs",
		"requestVote", "installSnapshot", "takeSnapshot", "compactLogs", "sendLatestSnapshot",
	} {
		if !slices.Contains(build.Markers, marker) {
			t.Errorf("there is no marker %s", marker)
		}
	}
}

func TestBadVersionsAreRefused(t *testing.T) {
	for _, version := range []string{"v1.7", "latest", "v1.3.7", "v2.0.0"} {
		if _, err := hashicorp.Release(version); err == nil || !strings.Contains(err.Error(), "such as hashicorp-raft@v1.7.2") {
			t.Errorf("%s: %v", version, err)
		}
	}
}
