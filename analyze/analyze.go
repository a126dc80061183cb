// Package analyze turns results into the tables and figures of the paper's evaluation, and a report for each
// campaign. It reads Parquet and nothing else, and the same results give the same bytes.
// It may import results, the pure packages of campaign, and the helpers under internal.
package analyze

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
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
	"conan.example/conan/internal/results"
)

// Report writes report.html in the folder of a campaign that has been closed, and returns its path.
// Its replay commands name the folder as dir does.
func Report(dir string) (string, error) {
	campaign, err := results.ReadCampaign(dir)
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, "report.html")
	_, err = writeReport(study.Folder{Dir: dir, Campaign: campaign}, path)
	return path, err
}

// A Summary says what an analysis read and wrote.
type Summary struct {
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
func Run(ctx context.Context, dirs []string, out string) (Summary, error) {
	summary := Summary{Out: out, Index: filepath.Join(out, "index.html"), Warnings: []string{}}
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
	if len(found.Folders)+len(found.Overheads)+len(found.Delays) == 0 {
		return summary, exit.Inputf("no results in %s; give the --out folder of a campaign or an experiment%s",
			strings.Join(dirs, ", "), strings.Join(append([]string{""}, summary.Warnings...), "\n"))
	}
	if page, err := os.ReadFile(summary.Index); err == nil && !bytes.Contains(page, []byte(report.Mark)) {
		return summary, exit.Inputf("%s is not from an earlier analysis, and would be overwritten; choose another --out", summary.Index)
	}
	if err := os.MkdirAll(filepath.Join(out, "reports"), 0o777); err != nil {
		return summary, exit.Inputf("making the --out folder: %w", err)
	}

	runs, reports, err := writeReports(ctx, found.Folders, out)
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
	summary.Files, err = writeIndex(index, out)
	return summary, err
}

// String says how much was analysed.
func (s Summary) String() string {
	text := report.Count(s.Campaigns, "campaign")
	if s.Unfinished > 0 {
		text += fmt.Sprintf(" (%d unfinished)", s.Unfinished)
	}
	return text + ", " + report.Count(s.Rounds, "round")
}

// writeReports reads each campaign once, and keeps only what comparisons need.
func writeReports(ctx context.Context, folders []study.Folder, out string) (runs []study.Run, paths []string, err error) {
	runs, paths = make([]study.Run, len(folders)), make([]string, len(folders))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(runtime.GOMAXPROCS(0), 8))
	for i, folder := range folders {
		paths[i] = "reports/" + fileName(folder.ID) + ".html"
		group.Go(func() (err error) {
			if err = ctx.Err(); err == nil {
				runs[i], err = writeReport(folder, filepath.Join(out, paths[i]))
			}
			return err
		})
	}
	return runs, paths, group.Wait()
}

func writeReport(folder study.Folder, path string) (study.Run, error) {
	campaign, err := study.Load(folder)
	if err != nil {
		return study.Run{}, err
	}
	page, err := report.Campaign(campaign)
	if err == nil {
		err = os.WriteFile(path, page, 0o666)
	}
	return campaign.Run, err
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

// writeIndex writes the page with its figures and tables, and returns their names.
func writeIndex(index report.Index, out string) ([]string, error) {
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
	var err error
	files["index.html"], err = index.HTML()
	names := slices.Sorted(maps.Keys(files))
	for i := 0; err == nil && i < len(names); i++ {
		err = os.WriteFile(filepath.Join(out, names[i]), files[names[i]], 0o666)
	}
	return names, err
}
