package campaign

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"conan.example/conan/campaign/fuzz"
	"conan.example/conan/discover"
	"conan.example/conan/instrument"
	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/live/cluster/network"
	"conan.example/conan/internal/live/round"
	"conan.example/conan/internal/live/workload"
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
	Corpus   []string          `json:"corpus,omitempty"`
	// Inputs has a digest of each file that the build's key does not cover. Format version 1 has none.
	Inputs map[string]string `json:"inputs"`
	Race   bool              `json:"race,omitempty"`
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
		return nil, checkHoldsOnly(r.Out, results.JournalFile+".tmp", entryLeadingTo(r.JUnit, r.Out))
	}
	return nil, CheckUnused(r.Out)
}

// entryLeadingTo returns the name in dir under which file lies, or ".." if it lies elsewhere.
func entryLeadingTo(file, dir string) string {
	file, _ = filepath.Abs(file)
	dir, _ = filepath.Abs(dir)
	within, _ := filepath.Rel(dir, file)
	name, _, _ := strings.Cut(within, string(filepath.Separator))
	return name
}

// CheckUnused refuses an output folder that holds anything, or that cannot be one.
func CheckUnused(dir string) error { return checkHoldsOnly(dir) }

func checkHoldsOnly(dir string, names ...string) error {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return exit.Inputf("cannot use the output folder: %w", err)
	}
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return !slices.Contains(names, e.Name()) }) {
		return exit.Inputf("%s is not empty; choose another folder", dir)
	}
	return nil
}

// buildKey changes with whatever goes into the binary. A ready binary has none.
func (r *run) buildKey() string { return filepath.Base(r.setup.Build.Dir) }

// digestInputs covers the description of the system, the scripts that it names, and a binary that Conan did not build.
func digestInputs(setup round.Setup) (map[string]string, error) {
	digests, paths := map[string]string{}, slices.Clone(setup.System.Inputs)
	if setup.Build.Dir == "" {
		paths = append(paths, setup.Build.Binary)
	}
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			continue
		}
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		sum := sha256.New()
		_, err = io.Copy(sum, file)
		if err := errors.Join(err, file.Close()); err != nil {
			return nil, err
		}
		// By name alone, since a plan's shards may keep the same files in different places.
		digests[filepath.Base(path)] += fmt.Sprintf("%.8x", sum.Sum(nil))
	}
	return digests, nil
}

func (r *run) describe() results.Campaign {
	stored, _ := json.Marshal(settings{r.setup.Timing, r.setup.Workload, r.Search, r.Rounds, r.Time, r.setup.Network, r.buildKey(), r.sizes, r.Oracles, r.corpusDirs(), r.inputs, r.Race})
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
