package campaign

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"conan.example/conan/campaign/fuzz"
	"conan.example/conan/campaign/internal/lab"
	"conan.example/conan/campaign/internal/rows"
	"conan.example/conan/campaign/internal/workload"
	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/results"
	"conan.example/conan/internal/system"
)

// settings is the JSON in a campaign's "settings" column.
type settings struct {
	Timing   system.Timing     `json:"timing"`
	Workload workload.Settings `json:"workload"`
	Search   fuzz.Settings     `json:"search"`
	Rounds   int               `json:"rounds"`
	Time     time.Duration     `json:"time_ns"`
	lab.Choice
	Build   string   `json:"build"`
	Sizes   []int    `json:"sizes,omitempty"`
	Oracles []string `json:"oracles,omitempty"`
	Corpus  []string `json:"corpus,omitempty"`
	// Inputs has a digest of each file that the build's key does not cover. Format version 1 has none.
	Inputs map[string]string `json:"inputs"`
	Race   bool              `json:"race,omitempty"`
	// Points is the absolute path of the points file, or its label, if there was one.
	Points string `json:"points,omitempty"`
}

// openOut checks the output folder before anything is built, and returns the campaign to resume, if any.
func (r *runner) openOut() (*results.Campaign, error) {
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
		return nil, results.CheckUnused(r.Out, results.JournalFile+".tmp", entryLeadingTo(r.JUnit, r.Out))
	}
	return nil, results.CheckUnused(r.Out)
}

// entryLeadingTo returns the name in dir under which file lies, or ".." if it lies elsewhere.
func entryLeadingTo(file, dir string) string {
	file, _ = filepath.Abs(file)
	dir, _ = filepath.Abs(dir)
	within, _ := filepath.Rel(dir, file)
	name, _, _ := strings.Cut(within, string(filepath.Separator))
	return name
}

// buildKey changes with whatever goes into the binary. A ready binary has none.
func (r *runner) buildKey() string { return filepath.Base(r.lab.Build.Dir) }

// digestInputs covers the description of the system, the scripts that it names, and a binary that Conan did not build.
func digestInputs(l *lab.Lab) (map[string]string, error) {
	digests, paths := map[string]string{}, slices.Clone(l.System.Inputs)
	if l.Build.Dir == "" {
		paths = append(paths, l.Build.Binary)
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

func (r *runner) describe() results.Campaign {
	stored, _ := json.Marshal(settings{r.lab.Timing, r.lab.Input(0).Workload, r.Search, r.Rounds, r.Time, r.lab.Choice, r.buildKey(), r.sizes, r.Oracles, r.corpusDirs(), r.inputs, r.Race, cmp.Or(r.PointsLabel, r.PointsPath())})
	row := rows.Campaign(r.lab.System.Name, r.lab.Build)
	row.Target, row.Replace = cmp.Or(r.TargetLabel, r.lab.System.Target), cmp.Or(r.ReplaceLabel, strings.Join(r.ReplaceFlags(), ","))
	row.Strategy, row.Profile, row.Faults, row.Settings = r.StrategyName, r.Profile, join(r.Faults), string(stored)
	row.Seed, row.Nodes, row.Jobs, row.Labels = *r.Seed, int64(r.Nodes), int64(r.lab.Jobs), r.Labels
	return row
}

// corpusDirs are absolute, so that a campaign can be resumed from another folder.
func (r *runner) corpusDirs() (dirs []string) {
	for _, dir := range r.Corpus {
		if absolute, err := filepath.Abs(dir); err == nil {
			dir = absolute
		}
		dirs = append(dirs, dir)
	}
	return dirs
}
