package campaign

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/fuzz"
	"conan.example/conan/campaign/internal/engine"
	"conan.example/conan/campaign/internal/lab"
	"conan.example/conan/campaign/internal/search"
	"conan.example/conan/campaign/internal/seqfile"
	"conan.example/conan/internal/artifact"
	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/history"
	"conan.example/conan/internal/record"
	"conan.example/conan/internal/results"
)

// A playback is an engine with no cluster. It answers each input with a record.
type playback func(engine.Input) *record.Round

func (p playback) Run(_ context.Context, input engine.Input) *record.Round {
	// So that rounds end in another order each time.
	time.Sleep(rand.N(2 * time.Millisecond))
	played := p(input)
	played.Digest = fmt.Sprintf("%x", crc32.ChecksumIEEE(fmt.Append(nil, input)))
	return played
}

func (p playback) open(_ context.Context, o lab.Options) (*lab.Lab, error) {
	build := &artifact.Build{Dir: "recorded", Points: []artifact.Point{{ID: "p1", Weight: 1}, {ID: "p2", Weight: 1}}}
	return &lab.Lab{
		Target: engine.NewTarget(o.System, build), Build: build, Engine: p, Choice: lab.Choice{Kind: engine.Sim},
		Timing: o.System.Timing, Jobs: cmp.Or(o.Jobs, 2),
	}, nil
}

// healthy is the record of a round in which every fault fired, and a write was read back.
func healthy(input engine.Input) *record.Round {
	counts := record.Counts{Points: []uint64{1, uint64(len(input.Sequence))}}
	played := &record.Round{
		Booted: true, StepsReached: len(input.Sequence), Counts: counts, Caused: counts, Traffic: counts, Logs: make([][]byte, input.Nodes),
		History: history.History{
			{Node: 1, Call: history.Call{Kind: history.Put, Key: "k", Value: "v"}, Reply: history.Reply{Outcome: history.OK}, Start: 1, End: 2},
			{Node: 1, Call: history.Call{Kind: history.Get, Key: "k"}, Reply: history.Reply{Outcome: history.OK, Read: "v"}, Start: 3, End: 4},
		},
	}
	for node := range input.Nodes {
		played.Recovery.Nodes = append(played.Recovery.Nodes, record.NodeState{Leader: node == 0, Served: true})
	}
	for i, step := range input.Sequence {
		if step.Kind.IsFault() {
			played.Fired = append(played.Fired, record.Fired{Step: i, Node: 1, Counts: &counts})
		}
	}
	return played
}

// forgetful loses the write in any round with both a restart and a pause.
func forgetful(input engine.Input) *record.Round {
	played := healthy(input)
	has := func(kind fault.Kind) bool {
		return slices.ContainsFunc(input.Sequence, func(s fault.Step) bool { return s.Kind == kind })
	}
	if has(fault.Restart) && has(fault.Pause) {
		played.History[1].Read = ""
	}
	return played
}

func (p playback) campaign(t *testing.T, options Options) (*Summary, error) {
	options.Target, options.Seed, options.Out = "etcd", cmp.Or(options.Seed, new(int64(1))), cmp.Or(options.Out, t.TempDir())
	return run(t.Context(), options, p.open)
}

func TestHealthyRoundsPass(t *testing.T) {
	s, err := playback(healthy).campaign(t, Options{Rounds: 20})
	if err != nil || s.Rounds != 20 || s.Operations != 40 || s.Inconclusive != 0 || len(s.Findings) != 0 {
		t.Errorf("%+v, %v", s, err)
	}
}

func TestAFindingIsSavedAndShrunk(t *testing.T) {
	s, err := playback(forgetful).campaign(t, Options{Rounds: 60})
	if err != nil || len(s.Findings) != 1 {
		t.Fatalf("%+v, %v", s, err)
	}
	file, err := seqfile.Read(s.Findings[0].File)
	if err != nil || len(file.Sequence) != 2 || file.Signature != s.Findings[0].Signature || file.Engine != engine.Sim || file.Digest == "" {
		t.Errorf("%v, %v", file, err)
	}
}

func TestACampaignRepeatsWhateverTheJobs(t *testing.T) {
	digest := func(seed int64, jobs int) string {
		s, err := playback(forgetful).campaign(t, Options{Rounds: 120, Seed: &seed, Jobs: jobs, NoShrink: true})
		if err != nil {
			t.Fatal(err)
		}
		return s.Digest
	}
	if first, again, other := digest(1, 1), digest(1, 16), digest(2, 16); first != again || first == other {
		t.Errorf("one job gave %s, sixteen %s, and another seed %s", first, again, other)
	}
}

func TestStopAtEndsTheCampaign(t *testing.T) {
	s, err := playback(forgetful).campaign(t, Options{Rounds: 500, NoShrink: true, StopAt: func(results.Finding) bool { return true }})
	if err != nil || len(s.Findings) != 1 || s.Rounds != s.Findings[0].Round {
		t.Errorf("%+v, %v", s, err)
	}
}

func TestByzantineFindingsAreRerunExceptInAHunt(t *testing.T) {
	credulous := playback(func(input engine.Input) *record.Round {
		played := healthy(input)
		if input.Sequence.Has(fault.Kind.IsByzantine) {
			played.History[1].Read = ""
		}
		return played
	})
	for bug, want := range map[string]bool{"": true, "some-bug": false} {
		var log strings.Builder
		s, err := credulous.campaign(t, Options{
			Rounds: 20, Faults: []fault.Kind{fault.Corrupt}, NoShrink: true, Labels: results.Labels{Bug: bug}, Progress: &log,
		})
		if err != nil || len(s.Findings) != 1 || !s.Findings[0].Byzantine || strings.Contains(log.String(), "Rerunning") != want {
			t.Errorf("hunting %q: %+v, %v\n%s", bug, s, err, &log)
		}
	}
}

func TestTheRoundThatEndsAHuntIsSavedHoweverOftenItsSignatureHasShown(t *testing.T) {
	s, err := playback(forgetful).campaign(t, Options{Rounds: 500, Jobs: 1, NoShrink: true, StopAt: func(f results.Finding) bool { return f.Round > 150 }})
	if err != nil || len(s.Findings) != 1 || s.Findings[0].Count < 6 {
		t.Fatalf("%+v, %v", s, err)
	}
	rows, err := results.Findings.Read(s.Out)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := seqfile.Read(filepath.Join(filepath.Dir(s.Findings[0].File), "rounds", fmt.Sprint(rows[len(rows)-1].Round), "sequence.yaml")); err != nil {
		t.Error(err)
	}
}

func TestRoundsThatHaveStartedCountWhenTimeIsUp(t *testing.T) {
	var started atomic.Int64
	s, err := playback(func(input engine.Input) *record.Round {
		if len(input.Sequence) > 0 && started.Add(1) == 1 {
			time.Sleep(300 * time.Millisecond)
		}
		return healthy(input)
	}).campaign(t, Options{Time: 200 * time.Millisecond, Jobs: 4})
	if err != nil || int64(s.Rounds) != started.Load() {
		t.Errorf("%d rounds started: %+v, %v", started.Load(), s, err)
	}
}

func TestResumeKeepsRoundsAndFindings(t *testing.T) {
	first, err := playback(forgetful).campaign(t, Options{Rounds: 60, NoShrink: true})
	if err != nil || len(first.Findings) != 1 {
		t.Fatalf("%+v, %v", first, err)
	}
	if _, err := playback(healthy).campaign(t, Options{Out: first.Out, Resume: true, Seed: new(int64(2))}); exit.Code(err) != exit.BadInput {
		t.Errorf("with another seed: %v", err)
	}
	s, err := playback(healthy).campaign(t, Options{Out: first.Out, Resume: true, Rounds: 70, NoShrink: true})
	if err != nil || s.Rounds != 70 || s.ResumedRounds != 60 || len(s.Findings) != 1 || s.Findings[0].Count != first.Findings[0].Count {
		t.Errorf("%+v, %v", s, err)
	}
}

func TestResumeDoesNotSaveACalmFailureAgain(t *testing.T) {
	broken := playback(func(input engine.Input) *record.Round {
		played := healthy(input)
		played.History[1].Read = ""
		return played
	})
	first, _ := broken.campaign(t, Options{Rounds: 5, NoShrink: true})
	s, err := broken.campaign(t, Options{Out: first.Out, Resume: true, NoShrink: true})
	if err != nil || s.Rounds != 5 || s.Findings[0].Count != 5 {
		t.Errorf("%+v, %v", s, err)
	}
}

// A shortLived strategy fails at its fourth proposal.
type shortLived struct {
	fuzz.Strategy
	proposed int
}

func (s *shortLived) Next(space fault.Space) (fuzz.Proposal, error) {
	if s.proposed++; s.proposed > 3 {
		return fuzz.Proposal{}, errors.New("out of ideas")
	}
	return s.Strategy.Next(space)
}

func TestRoundsCountThoughTheStrategyThenFails(t *testing.T) {
	s, err := playback(healthy).campaign(t, Options{Strategy: &shortLived{Strategy: search.Explorer(1)}})
	if err == nil || !strings.Contains(err.Error(), "out of ideas") || s.Rounds != 3 {
		t.Errorf("%+v, %v", s, err)
	}
}

func TestRoundsThatTestNothingDoNotPass(t *testing.T) {
	for want, spoil := range map[string]func(*record.Round){
		"in a row were inconclusive": func(r *record.Round) { *r = record.Round{Failure: "out of ports"} },
		"endless-loop": func(r *record.Round) {
			if len(r.Fired) == 5 {
				*r = record.Round{Failure: "n1 never blocked", Spun: true}
			}
		},
		"no fault fired": func(r *record.Round) { r.Fired = nil },
	} {
		_, err := playback(func(input engine.Input) *record.Round {
			played := healthy(input)
			if len(input.Sequence) > 0 {
				spoil(played)
			}
			return played
		}).campaign(t, Options{Rounds: 30})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestRefusalLeavesTheJUnitFileAlone(t *testing.T) {
	path := filepath.Join(t.TempDir(), "junit.xml")
	if err := os.WriteFile(path, []byte("last night's"), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := Run(t.Context(), Options{Out: filepath.Dir(path), JUnit: path})
	if text, _ := os.ReadFile(path); err == nil || string(text) != "last night's" {
		t.Errorf("%v:\n%s", err, text)
	}
}
