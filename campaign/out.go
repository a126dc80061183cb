package campaign

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"conan.example/conan/campaign/cluster/network"
	"conan.example/conan/campaign/fuzz"
	"conan.example/conan/campaign/workload"
	"conan.example/conan/discover"
	"conan.example/conan/instrument"
	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/version"
	"conan.example/conan/results"
	"conan.example/conan/targets/system"
)

const outRoot = "conan-out"

// settings is the JSON in a campaign's "settings" column.
type settings struct {
	Timing   system.Timing     `json:"timing"`
	Workload workload.Settings `json:"workload"`
	Search   fuzz.Settings     `json:"search"`
	Rounds   int               `json:"rounds"`
	Time     time.Duration     `json:"time_ns"`
	Network  network.Backend   `json:"network"`
	Build    string            `json:"build"`
	Sizes    []int             `json:"sizes,omitempty"`
	Oracles  []string          `json:"oracles,omitempty"`
}

// sizes allows for a campaign from before they varied.
func (s settings) sizes(campaign results.Campaign) []int {
	if len(s.Sizes) == 0 {
		return []int{int(campaign.Nodes)}
	}
	return s.Sizes
}

func newOutDir(name string) string {
	return filepath.Join(outRoot, fmt.Sprintf("%s-%s-%s", name, time.Now().Format("20060102-150405"), strings.ToLower(rand.Text()[:3])))
}

// openOut checks the output folder before anything is built, and returns the campaign to resume, if any.
func (r *run) openOut() (*results.Campaign, error) {
	if r.Out == "" {
		if r.Resume {
			return nil, exit.Inputf("--resume needs --out, the folder of the campaign to go on with")
		}
		return nil, nil
	}
	earlier, err := results.ReadCampaign(r.Out)
	switch {
	case err == nil && r.Resume:
		return &earlier, nil
	case err == nil:
		return nil, exit.Inputf("%s holds a campaign already; add --resume to go on with it, or choose another folder", r.Out)
	case r.Resume && !errors.Is(err, fs.ErrNotExist):
		return nil, err
	case r.Resume:
		// It was killed before its first round, or never started.
		return nil, nil
	}
	return nil, CheckUnused(r.Out)
}

// CheckUnused refuses an output folder that holds anything, or that cannot be one.
func CheckUnused(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return exit.Inputf("cannot use the output folder: %w", err)
	}
	if len(entries) > 0 {
		return exit.Inputf("%s is not empty; choose another folder", dir)
	}
	return nil
}

// inherit takes from the earlier run whatever the user has not said again.
func (r *run) inherit(earlier results.Campaign) (err error) {
	var stored settings
	if err := json.Unmarshal([]byte(earlier.Settings), &stored); err != nil {
		return exit.Inputf("%s: reading the campaign's settings: %w", r.Out, err)
	}
	if r.Baseline == "" && r.Strategy == nil && len(r.StrategyCommand) == 0 && slices.Contains(Baselines(), earlier.Strategy) {
		r.Baseline = earlier.Strategy
	}
	r.recorded = stored
	if r.Rounds == 0 && r.Time == 0 {
		r.Rounds, r.Time = stored.Rounds, stored.Time
	}
	if r.Profile = cmp.Or(r.Profile, earlier.Profile); len(stored.Sizes) < 2 {
		r.Nodes = cmp.Or(r.Nodes, int(earlier.Nodes))
	}
	if r.Oracles == nil {
		r.Oracles = stored.Oracles
	}
	r.Seed, r.Search = cmp.Or(r.Seed, &earlier.Seed), cmp.Or(r.Search, stored.Search)
	if r.Faults == nil {
		r.Faults, err = ParseFaults(earlier.Faults)
	}
	return err
}

func (r *run) checkSameCampaign(earlier results.Campaign) error {
	now := r.describe()
	for _, field := range []struct {
		name      string
		was, isTo any
	}{
		{"target", earlier.Target, now.Target}, {"--replace", earlier.Replace, now.Replace},
		{"strategy", earlier.Strategy, now.Strategy}, {"profile", earlier.Profile, now.Profile},
		{"faults", earlier.Faults, now.Faults}, {"nodes", earlier.Nodes, now.Nodes}, {"seed", earlier.Seed, now.Seed},
		{"network", r.recorded.Network, r.setup.Network}, {"search settings", r.recorded.Search, r.Search},
		{"cluster sizes", fmt.Sprint(r.recorded.sizes(earlier)), fmt.Sprint(r.sizes)},
		{"opt-in oracles", fmt.Sprint(r.recorded.Oracles), fmt.Sprint(r.Oracles)},
		{"build (source, points and toolchain)", r.recorded.Build, r.buildKey()},
	} {
		if field.was != field.isTo {
			return exit.Inputf("cannot resume %s: its %s was %q, and is now %q", r.Out, field.name, fmt.Sprint(field.was), fmt.Sprint(field.isTo))
		}
	}
	return nil
}

// buildKey changes with whatever goes into the binary. A ready binary has none.
func (r *run) buildKey() string { return filepath.Base(r.setup.Build.Dir) }

func (r *run) describe() results.Campaign {
	stored, _ := json.Marshal(settings{r.setup.Timing, r.setup.Workload, r.Search, r.Rounds, r.Time, r.setup.Network, r.buildKey(), r.sizes, r.Oracles})
	row := newCampaignRow(r.setup.System.Name, r.setup.Build)
	row.Target, row.Replace = cmp.Or(r.TargetLabel, r.setup.System.Target), cmp.Or(r.ReplaceLabel, strings.Join(r.replaceFlags(), ","))
	row.Strategy, row.Profile, row.Faults, row.Settings = r.StrategyName, r.Profile, join(r.Faults), string(stored)
	row.Seed, row.Nodes, row.Jobs, row.Labels = *r.Seed, int64(r.Nodes), int64(r.Jobs), r.Labels
	return row
}

func newCampaignRow(name string, build *instrument.Build) results.Campaign {
	row := results.Campaign{
		ID: strings.ToLower(rand.Text()[:12]), Started: time.Now().UTC().Format(time.RFC3339), System: name,
		Library: build.Library, HookLines: int64(build.HookLines), ConanVersion: version.String(), GoVersion: build.GoVersion,
		Machine: fmt.Sprintf("%s/%s, %d cores", runtime.GOOS, runtime.GOARCH, runtime.NumCPU()),
	}
	for _, point := range build.Points {
		if row.PointsFrom = cmp.Or(row.PointsFrom, point.Proposer); row.PointsFrom != point.Proposer {
			row.PointsFrom = "mixed"
		}
	}
	return row
}

func createResults(out string, row results.Campaign, points []discover.Point, weights []float64) (*results.Writer, error) {
	rows := make([]results.Point, len(points))
	for i, p := range points {
		rows[i] = results.Point{
			Point: int64(i), ID: p.ID, File: p.File, Line: int64(p.Line), Function: p.Function,
			Category: string(p.Category), Weight: weights[i], Reason: p.Reason,
		}
	}
	if err := os.MkdirAll(out, 0o755); err != nil {
		return nil, exit.Inputf("creating the output folder: %w", err)
	}
	return results.Create(out, row, rows)
}

func (r *run) create() (err error) {
	r.writer, err = createResults(r.Out, r.describe(), r.setup.Build.Points, r.weights)
	return err
}

// resume plays the earlier rounds back to the tally and the strategy.
func (r *run) resume() error {
	writer, earlier, points, records, err := results.Resume(r.Out)
	if err != nil {
		return err
	}
	if !slices.EqualFunc(points, r.setup.Build.Points, func(a results.Point, b discover.Point) bool { return a.ID == b.ID }) {
		return errors.Join(exit.Inputf("cannot resume %s: its build had other points; give the same source and --points", r.Out),
			writer.Close(earlier.Seconds, earlier.BuildSeconds, earlier.Finished))
	}
	r.writer, r.tally.ResumedRounds = writer, len(records)
	r.tally.BuildSeconds += earlier.BuildSeconds
	for i, point := range points {
		r.weights[i] = point.Weight
	}
	elapsed := earlier.Seconds
	for _, record := range records {
		r.tally.add(record, r.StopAt)
		r.novelty.add(record.Round.Features)
		elapsed = max(elapsed, record.Round.Elapsed)
	}
	r.tally.inconclusiveStreak = 0
	r.began = r.began.Add(-time.Duration(elapsed * float64(time.Second)))
	for _, record := range records {
		if record.Round.Operator == corpusOperator && len(r.corpus) > 0 {
			r.corpus = r.corpus[1:]
		}
		if record.Round.Operator == calibrationOperator || record.Round.Operator == withoutTermOperator {
			continue
		}
		proposal, err := proposalOf(record.Round)
		if err == nil {
			if _, err = r.strategy.Next(r.space(int(record.Round.Round))); err == nil || errors.Is(err, fuzz.ErrExhausted) {
				_, err = r.strategy.Report(proposal, r.outcomeOf(record))
			}
		}
		if err != nil {
			return fmt.Errorf("resuming round %d of %s: %w", record.Round.Round, r.Out, err)
		}
	}
	return nil
}
