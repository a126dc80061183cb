package workload

import (
	"errors"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"conan.example/conan/internal/history"
	"conan.example/conan/internal/yamlfile"
)

func everyKind() []history.Kind {
	kinds := []history.Kind{history.Watch, history.Large}
	for _, action := range actions {
		kinds = append(kinds, action.needs...)
	}
	slices.Sort(kinds)
	return slices.Compact(kinds)
}

func TestVariedSettingsAreValidAndReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		kinds := append(rapid.SliceOf(rapid.SampledFrom(everyKind())).Draw(t, "kinds"), history.Put)
		election := time.Duration(rapid.IntRange(10, 5000).Draw(t, "election")) * time.Millisecond
		varied := Settings{}.WithDefaults(election).Vary(rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)), kinds)
		if err := errors.Join(varied.Validate(), varied.OfferedBy(kinds)); err != nil {
			t.Fatal(err)
		}
		var read Settings
		if _, err := yamlfile.Decode("workload.yaml", []byte(yamlfile.Encode(varied, nil)), &read); err != nil || !reflect.DeepEqual(read, varied) {
			t.Fatalf("%v was read as %v: %v", varied, read, err)
		}
	})
}

func TestEachOptionalFeatureIsInSomeRoundsOnly(t *testing.T) {
	const rounds = 200
	random, seen := rand.New(rand.NewPCG(1, 1)), map[string]int{}
	for range rounds {
		for field := range strings.FieldsSeq(strings.ReplaceAll(yamlfile.Encode(Settings{}.WithDefaults(time.Second).Vary(random, everyKind()), nil), "{", "")) {
			seen[strings.TrimSuffix(field, ":")]++
		}
	}
	for _, feature := range strings.Fields("delete cas txn range compact lease defragment chore transfer member patient value_size watchers watch_lag progress") {
		if seen[feature] == 0 || seen[feature] == rounds {
			t.Errorf("%s is in %d of %d rounds", feature, seen[feature], rounds)
		}
	}
}

func TestTheDefaultLoadHasNoOptionalAction(t *testing.T) {
	var names []string
	for _, action := range deck(nil, []history.Kind{history.Get, history.Put, history.Delete, history.CAS, history.Txn, history.Range, history.Compact}) {
		names = append(names, action.name)
	}
	if got, want := strings.Join(names, " "), "get get put put put put put delete cas cas cas"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestWrongSettingsNameTheirKey(t *testing.T) {
	for key, settings := range map[string]Settings{
		"timeout":     {Timeout: time.Microsecond},
		"keys":        {Keys: -1},
		"value_size":  {ValueSize: 1 << 30},
		"watchers":    {Progress: time.Second},
		"mix":         {Mix: map[string]int{"put": 0}},
		"mix.putt":    {Mix: map[string]int{"putt": 1}},
		"mix.get":     {Mix: map[string]int{"get": -1}},
		"mix.compact": {Mix: map[string]int{"compact": 1}},
	} {
		err := errors.Join(settings.Validate(), settings.OfferedBy([]history.Kind{history.Put, history.Get, history.Large}))
		if wrong, ok := errors.AsType[*SettingError](err); !ok || wrong.Key != key {
			t.Errorf("%s: got %v", key, err)
		}
	}
}

func TestPaddingComesOffOnlyWhenIntact(t *testing.T) {
	const size = padding(100)
	padded := size.pad("c1-2")
	if len(padded) != 100 || size.trim(padded) != "c1-2" || size.pad("") != "" {
		t.Errorf("got %q", padded)
	}
	for _, damaged := range []string{padded[:99], padded + filler, padded[:50] + "x" + padded[51:], "c1-2"} {
		if size.trim(damaged) == "c1-2" {
			t.Errorf("%q passes for intact", damaged)
		}
	}
}

func TestClientsSlowDownOnlyPastTheirCalls(t *testing.T) {
	limited := Settings{Interval: time.Second, SlowAfter: 100}
	for calls, want := range map[int]time.Duration{0: time.Second, 100: time.Second, 300: 9 * time.Second, 1e9: time.Hour} {
		if got := limited.restAfter(calls); got != want {
			t.Errorf("after %d calls a client rests %s, want %s", calls, got, want)
		}
	}
	if got := (Settings{Interval: time.Second}).restAfter(1e9); got != time.Second {
		t.Errorf("with no limit a client rests %s", got)
	}
}
