package rows

import (
	"crypto/rand"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"conan.example/conan/internal/artifact"
	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/results"
	"conan.example/conan/internal/version"
)

// NewOutDir names a folder for results, when the user has not.
func NewOutDir(name string) string {
	return filepath.Join("conan-out", fmt.Sprintf("%s-%s-%s", name, time.Now().Format("20060102-150405"), strings.ToLower(rand.Text()[:3])))
}

// Campaign returns the columns of a campaign that follow from its build and this machine.
func Campaign(name string, build *artifact.Build) results.Campaign {
	row := results.Campaign{
		ID: strings.ToLower(rand.Text()[:12]), Started: time.Now().UTC().Format(time.RFC3339), System: name,
		Library: build.Library, HookLines: int64(build.HookLines), ConanVersion: version.String(), GoVersion: build.GoVersion,
		Machine: fmt.Sprintf("%s/%s, %d cores", runtime.GOOS, runtime.GOARCH, runtime.NumCPU()),
	}
	row.PointsFrom = proposers(build.Points)
	return row
}

// proposers says in a word who proposed the points.
func proposers(points []artifact.Point) string {
	seen := map[string]bool{}
	for _, point := range points {
		model, both := strings.CutPrefix(point.Proposer, "static+")
		if seen[model] = true; both {
			seen["static"] = true
		}
	}
	switch names := slices.Sorted(maps.Keys(seen)); {
	case len(names) <= 1:
		return strings.Join(names, "")
	case len(names) == 2 && strings.HasPrefix(names[0], "llm:") && names[1] == "static":
		return "static+" + names[0]
	}
	return "mixed"
}

// Create starts a campaign's results.
func Create(out string, row results.Campaign, points []artifact.Point, weights []float64) (*results.Writer, error) {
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
