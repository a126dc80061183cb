// Package analyze turns results into the tables and figures of the paper's evaluation, and a report for each
// campaign. It reads Parquet and nothing else, and the same results give the same bytes.
// It may import results, the pure packages of campaign, and the helpers under internal.
package analyze

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"conan.example/conan/analyze/internal/evaluation"
	"conan.example/conan/analyze/internal/report"
	"conan.example/conan/analyze/internal/study"
	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/progress"
	"conan.example/conan/internal/results"
)

// Report writes report.html in the folder of a campaign that has been closed, and returns its path.
func Report(dir string) (string, error) {
	campaign, err := results.ReadCampaign(dir)
	if err != nil {
		return "", err
	}
	loaded, err := study.Load([]study.Entry{{Dir: dir, Campaign: campaign}})
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, "report.html")
	return path, writeReport(loaded[0], path)
}

// An analysis says what an analysis read and wrote.
type analysis struct {
	Campaigns  int    `json:"campaigns"`
	Unfinished int    `json:"unfinished"`
	Rounds     int    `json:"rounds"`
	Out        string `json:"out"`
	Index      string `json:"index"` // the page that shows everything
	// Files are the figures and tables, relative to Out. Each campaign also has a page in Out/reports.
	Files    []string `json:"files"`
	Warnings []string `json:"warnings"`
}

// Run analyses all results in and below dirs, and writes to the folder out.
func Run(ctx context.Context, dirs []string, out string) (analysis, error) {
	summary := analysis{Out: out, Index: filepath.Join(out, "index.html"), Warnings: []string{}}
	found, err := study.Find(dirs)
	if err != nil {
		return summary, err
	}
	for _, dir := range found.Open {
		summary.Warnings = append(summary.Warnings,
			dir+" is left out: its campaign is still running, or was killed. Let it finish, or run it again with --resume.")
	}
	for _, run := range found.Repeated {
		summary.Warnings = append(summary.Warnings, run+" is left out: it repeats a piece of its plan, and only one run of a piece counts.")
	}
	if len(found.Entries)+len(found.Overheads)+len(found.Delays) == 0 {
		return summary, exit.Inputf("no results in %s; give the --out folder of a campaign or an experiment%s",
			strings.Join(dirs, ", "), strings.Join(append([]string{""}, summary.Warnings...), "\n"))
	}
	earlier, err := os.ReadFile(summary.Index)
	if err == nil && !bytes.Contains(earlier, []byte(report.Mark)) {
		return summary, exit.Inputf("%s is not from an earlier analysis, and would be overwritten; choose another --out", summary.Index)
	}
	if err := os.MkdirAll(filepath.Join(out, "reports"), 0o777); err != nil {
		return summary, exit.Inputf("making the --out folder: %w", err)
	}

	runs, reports, err := writeReports(ctx, found.Entries, out)
	if err != nil {
		return summary, err
	}
	index, err := evaluation.Evaluate(found, runs)
	if err != nil {
		return summary, err
	}
	summary.Campaigns = len(runs)
	for _, run := range runs {
		if summary.Rounds += len(run.Distinct); !run.Finished {
			summary.Unfinished++
		}
	}
	summary.Warnings = append(summary.Warnings, index.Warnings...)
	index.Summary, index.Warnings, index.Reports = summary.String()+".", summary.Warnings, reports
	summary.Files, err = writeIndex(index, out, report.Linked(earlier))
	return summary, err
}

// String says how much was analysed.
func (s analysis) String() string {
	text := progress.Count(s.Campaigns, "campaign")
	if s.Unfinished > 0 {
		text += fmt.Sprintf(" (%d unfinished)", s.Unfinished)
	}
	return text + ", " + progress.Count(s.Rounds, "round")
}

// writeReports reads each folder once, and keeps only what comparisons need.
func writeReports(ctx context.Context, entries []study.Entry, out string) (briefs []study.Brief, paths []string, err error) {
	briefs, paths = make([]study.Brief, len(entries)), make([]string, len(entries))
	folders, position := map[string][]study.Entry{}, map[string]int{}
	for i, entry := range entries {
		folders[entry.Dir], position[entry.ID] = append(folders[entry.Dir], entry), i
		paths[i] = "reports/" + fileName(entry.ID) + ".html"
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(runtime.GOMAXPROCS(0), 8))
	for _, dir := range slices.Sorted(maps.Keys(folders)) {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			campaigns, err := study.Load(folders[dir])
			for _, c := range campaigns {
				if err != nil {
					break
				}
				briefs[position[c.ID]] = c.Brief
				write := func() error { return writeReport(c, filepath.Join(out, paths[position[c.ID]])) }
				// A packed folder has many reports, which idle workers share.
				if !c.Packed || !group.TryGo(write) {
					err = cmp.Or(write(), ctx.Err())
				}
			}
			return err
		})
	}
	return briefs, paths, group.Wait()
}

func writeReport(campaign *study.Campaign, path string) error {
	page, err := report.Campaign(campaign, filepath.Dir(path))
	if err != nil {
		return err
	}
	return os.WriteFile(path, page, 0o666)
}

var unsafeInName = regexp.MustCompile(`[^\w.@-]+`)

// fileName returns a different name for each campaign ID, whatever it holds.
func fileName(id string) string {
	const longest = 150
	name := unsafeInName.ReplaceAllString(id, "-")
	if name != id || len(name) > longest {
		name = fmt.Sprintf("%.*s-%.4x", longest, name, sha256.Sum256([]byte(id)))
	}
	return name
}

// writeIndex writes the page with its figures and tables, and returns their names. It removes the
// other files of an earlier analysis first, while that one's index still lists them.
func writeIndex(index report.Index, out string, earlier []string) ([]string, error) {
	files := index.Campaigns.Files()
	for _, section := range index.Sections {
		for _, table := range section.Tables {
			maps.Copy(files, table.Files())
		}
		if section.Figure != nil {
			drawn, err := section.Figure.Files()
			if err != nil {
				return nil, err
			}
			maps.Copy(files, drawn)
		}
	}
	for _, name := range earlier {
		if _, again := files[name]; again || slices.Contains(index.Reports, name) {
			continue
		}
		if err := os.Remove(filepath.Join(out, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("removing a file of an earlier analysis: %w", err)
		}
	}
	var err error
	files["index.html"], err = index.HTML()
	names := slices.Sorted(maps.Keys(files))
	for i := 0; err == nil && i < len(names); i++ {
		err = os.WriteFile(filepath.Join(out, names[i]), files[names[i]], 0o666)
	}
	return names, err
}
