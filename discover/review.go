package discover

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"conan.example/conan/discover/internal/source"
	"conan.example/conan/internal/artifact"
	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/syntax"
)

// A Review is what a points file holds after a search was merged into it.
type Review struct {
	// Points leaves out those that the user disabled or deleted.
	Points []artifact.Point
	// Edits counts the points that the user changed, added, disabled or deleted.
	Edits int
	// Stale are the user's points whose statement is gone. They stay in the file.
	Stale []artifact.Point
}

// CheckPointsFile says beforehand whether SavePoints would refuse path.
func CheckPointsFile(path string) error {
	_, err := openDraft(path)
	return err
}

// SavePoints writes a search's points to path. What a user did to the file that is there survives:
// changed, added, disabled and deleted points, and comments.
func SavePoints(path string, result Result) (Review, error) {
	file, err := openDraft(path)
	if err != nil {
		return Review{}, err
	}
	review := file.merge(result)
	if err := file.save(); err != nil {
		return Review{}, exit.Inputf("writing %s: %w; name another file with --out", path, err)
	}
	return review, nil
}

// fingerprint is a point's line, then a checksum of the rest.
func fingerprint(p artifact.Point) string {
	return fmt.Sprintf("%d/%.3x", p.Line, sha256.Sum256(fmt.Appendf(nil, "%q %v", []string{p.File, p.Function, string(p.Category), p.Reason, p.Source, p.Proposer}, p.Weight)))
}

func (d *draft) merge(result Result) Review {
	found := map[string]artifact.Point{}
	for _, point := range result.Points {
		found[point.ID] = point
	}
	var review Review
	var merged []entry
	// What is left in here at the end was deleted, and stays so even if this search did not propose it.
	deleted := maps.Clone(d.Proposed)
	proposed := map[string]string{}
	for _, e := range d.Points {
		before, known := d.Proposed[e.ID]
		fresh, again := found[e.ID]
		delete(deleted, e.ID)
		delete(found, e.ID)
		if before == fingerprint(e.Point) && !e.Disabled {
			// The static rules may find it again, but only a model's answer replaces what a model said of it.
			if again && (fresh.Proposer != staticProposer || e.Proposer == staticProposer || !result.unanswered(artifact.Point{File: fresh.File, Line: fresh.Line, Proposer: e.Proposer})) {
				merged, proposed[e.ID] = append(merged, entry{Point: fresh, comments: e.comments}), fingerprint(fresh)
			} else if result.relocate(&e.Point) && result.unanswered(e.Point) {
				merged, proposed[e.ID] = append(merged, e), fingerprint(e.Point)
			} else {
				d.comments = append(d.comments, e.comments...)
			}
			continue
		}
		review.Edits++
		switch movedByUser := known && !strings.HasPrefix(before, strconv.Itoa(e.Line)+"/"); {
		case movedByUser && result.placeOnLine(&e.Point):
		case again && fresh.Source == e.Source:
			e.Line = fresh.Line
		case !result.relocate(&e.Point) && !e.Disabled:
			review.Stale = append(review.Stale, e.Point)
		}
		if merged = append(merged, e); known {
			proposed[e.ID] = strconv.Itoa(e.Line) + "/edited"
		}
	}
	taken := map[artifact.Point]bool{}
	for _, e := range merged {
		taken[artifact.Point{File: e.File, Line: e.Line, Source: e.Source}] = true
	}
	for _, point := range result.Points {
		_, isNew := found[point.ID]
		if _, gone := deleted[point.ID]; isNew && !gone && !taken[artifact.Point{File: point.File, Line: point.Line, Source: point.Source}] {
			merged, proposed[point.ID] = append(merged, entry{Point: point}), fingerprint(point)
		}
	}
	maps.Copy(proposed, deleted)
	slices.SortStableFunc(merged, func(a, b entry) int { return byPosition(a.Point, b.Point) })
	d.Points, d.Proposed = merged, proposed
	review.Points, review.Edits = enabled(merged), review.Edits+len(deleted)
	return review
}

// relocate moves a point to the nearest site with its function and text. One without text stays on its line.
func (r Result) relocate(point *artifact.Point) bool {
	if point.Source == "" {
		return r.placeOnLine(point)
	}
	sites := slices.DeleteFunc(r.sitesIn(point.File), func(site artifact.Point) bool {
		return site.Source != point.Source || point.Function != "" && site.Function != point.Function
	})
	if len(sites) == 0 {
		return false
	}
	distance := func(site artifact.Point) int { return max(site.Line-point.Line, point.Line-site.Line) }
	nearest := slices.MinFunc(sites, func(a, b artifact.Point) int { return cmp.Compare(distance(a), distance(b)) })
	point.Line, point.Function = nearest.Line, nearest.Function
	return true
}

// unanswered reports whether a model gave no whole answer for a point's function, and so says nothing against it.
// If no model was asked, that holds for all of a model's points.
func (r Result) unanswered(point artifact.Point) bool {
	if r.Usage == nil && strings.Contains(point.Proposer, "llm:") {
		return true
	}
	return slices.ContainsFunc(r.unsettled, func(s Span) bool { return s.holds(point.File, point.Line) })
}

func (r Result) placeOnLine(point *artifact.Point) bool {
	for _, site := range r.sitesIn(point.File) {
		if site.Line == point.Line {
			point.Function, point.Source = site.Function, site.Source
			return true
		}
	}
	return false
}

func (r Result) sitesIn(name string) []artifact.Point {
	if r.listing == nil {
		return nil
	}
	at := slices.IndexFunc(r.listing.Files, func(file source.File) bool { return file.Name == name })
	if at < 0 {
		return nil
	}
	text, _ := r.listing.Read(r.listing.Files[at])
	file, err := syntax.Parse(name, text)
	if err != nil {
		return nil
	}
	var sites []artifact.Point
	for _, function := range file.Functions {
		for _, statement := range function.Statements {
			if statement.Site {
				sites = append(sites, artifact.Point{Line: statement.Line, Function: function.Name, Source: function.Source(statement.Line)})
			}
		}
	}
	return sites
}
