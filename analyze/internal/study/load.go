package study

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"sort"

	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/results"
)

// A Run is the little of a campaign that comparisons need.
type Run struct {
	Folder
	PointsTotal int
	// PointSet is equal for builds with the same points.
	PointSet     string
	Inconclusive int
	// Distinct and Cumulative count, after each round, the points reached so far and all the times that they were.
	Distinct, Cumulative []float64
	Signatures           int // how many different ones its findings have
	// Showings has the first round of each finding that a bug's test could tell from the others.
	Showings []Showing
}

// A Showing is a finding with what its round adds.
type Showing struct {
	results.Finding
	Elapsed float64
	Faults  []string // the kinds that fired
}

// A Campaign is a Run with what its report needs besides.
type Campaign struct {
	Run
	Points []Point
	// Rounds lacks the sequences, which are large. Saved has those that matter.
	Rounds      []results.Round
	FaultsFired map[string]int
	Checks      results.Checks
	AllFindings []results.Finding
	// Saved holds the first round of each signature, and all others that have a timeline.
	Saved map[int64]*results.Rows
}

// A Point is a state change point with its totals.
type Point struct {
	results.Point
	Count int64
	First int // the place of the first round that reached it, from 1, or 0
}

// Load reads a campaign. Hits pass through a batch at a time, so memory follows the count of rounds alone.
func Load(folder Folder) (*Campaign, error) {
	c := &Campaign{Run: Run{Folder: folder}, FaultsFired: map[string]int{}, Saved: map[int64]*results.Rows{}}
	for _, step := range []func() error{c.loadPoints, c.loadFindings, c.loadRounds, c.loadHits, c.loadTimelines} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// each visits every row of a table in the campaign's folder.
func each[T any](c *Campaign, table results.Table[T], visit func(T) error, columns ...string) error {
	return table.Scan(c.Dir, func(rows []T) error {
		for _, row := range rows {
			if err := visit(row); err != nil {
				return err
			}
		}
		return nil
	}, columns...)
}

func (c *Campaign) owns(campaign string) error {
	if campaign != c.ID {
		return fmt.Errorf("the file belongs to campaign %q, but its folder to %q; copy a campaign's folder whole", campaign, c.ID)
	}
	return nil
}

func (c *Campaign) loadPoints() error {
	sum := sha256.New()
	err := each(c, results.Points, func(p results.Point) error {
		c.Points = append(c.Points, Point{Point: p})
		_, _ = fmt.Fprintln(sum, p.ID) // a hash takes everything
		return c.owns(p.Campaign)
	})
	slices.SortStableFunc(c.Points, func(a, b Point) int { return cmp.Compare(a.Point.Point, b.Point.Point) })
	c.PointsTotal, c.PointSet = len(c.Points), fmt.Sprintf("%.3x", sum.Sum(nil))
	return err
}

func (c *Campaign) loadFindings() (err error) {
	if c.AllFindings, err = results.Findings.Read(c.Dir); err != nil {
		return err
	}
	slices.SortStableFunc(c.AllFindings, func(a, b results.Finding) int { return cmp.Compare(a.Round, b.Round) })
	seen, shown := map[string]bool{}, map[results.Finding]bool{}
	for _, f := range c.AllFindings {
		if err := c.owns(f.Campaign); err != nil {
			return exit.Inputf("%s: %w", filepath.Join(c.Dir, results.Findings.File()), err)
		}
		if f.Rerun != 0 {
			// It came after the campaign's rounds, so it earns the search no credit.
			c.Saved[f.Round] = &results.Rows{}
			continue
		}
		if !seen[f.Signature] || f.Evidence != "" {
			seen[f.Signature], c.Saved[f.Round] = true, &results.Rows{}
		}
		if kind := (results.Finding{Signature: f.Signature, Byzantine: f.Byzantine, Circumstances: f.Circumstances}); !shown[kind] {
			shown[kind], f.Evidence = true, ""
			c.Showings = append(c.Showings, Showing{Finding: f})
		}
	}
	c.Signatures = len(seen)
	return nil
}

func (c *Campaign) showingsIn(round int64) []Showing {
	from := sort.Search(len(c.Showings), func(i int) bool { return c.Showings[i].Round >= round })
	to := sort.Search(len(c.Showings), func(i int) bool { return c.Showings[i].Round > round })
	return c.Showings[from:to]
}

func (c *Campaign) loadRounds() error {
	err := each(c, results.Rounds, func(r results.Round) error {
		if saved := c.Saved[r.Round]; saved != nil {
			saved.Round = r
		}
		if r.Verdict == "inconclusive" {
			c.Inconclusive++
		}
		for i, showings := 0, c.showingsIn(r.Round); i < len(showings); i++ {
			showings[i].Elapsed = r.Elapsed
		}
		c.Checks.Add(r.Checks)
		r.Sequence, r.Setting, r.Calls, r.Checks, r.Features = "", "", "", "", nil
		c.Rounds = append(c.Rounds, r)
		return c.owns(r.Campaign)
	})
	slices.SortStableFunc(c.Rounds, func(a, b results.Round) int { return cmp.Compare(a.Round, b.Round) })
	return err
}

func (c *Campaign) loadHits() error {
	c.Distinct, c.Cumulative = make([]float64, len(c.Rounds)), make([]float64, len(c.Rounds))
	at := 0
	err := each(c, results.Hits, func(hit results.Hit) error {
		if at >= len(c.Rounds) || c.Rounds[at].Round != hit.Round {
			var found bool
			if at, found = slices.BinarySearchFunc(c.Rounds, hit.Round, func(r results.Round, n int64) int { return cmp.Compare(r.Round, n) }); !found {
				return fmt.Errorf("round %d is not in %s; the two files come from different runs", hit.Round, results.Rounds.File())
			}
		}
		if hit.Point < 0 || hit.Point >= int64(len(c.Points)) {
			return fmt.Errorf("point %d is not in %s; the two files come from different runs", hit.Point, results.Points.File())
		}
		point := &c.Points[hit.Point]
		if hit.Count > 0 && (point.First == 0 || at+1 < point.First) {
			point.First = at + 1
		}
		point.Count += hit.Count
		c.Cumulative[at] += float64(hit.Count)
		return nil
	}, "round", "point", "count")
	for _, point := range c.Points {
		if point.First > 0 {
			c.Distinct[point.First-1]++
		}
	}
	for i := 1; i < len(c.Rounds); i++ {
		c.Distinct[i] += c.Distinct[i-1]
		c.Cumulative[i] += c.Cumulative[i-1]
	}
	return err
}

func (c *Campaign) loadTimelines() error {
	return cmp.Or(
		each(c, results.Faults, func(f results.Fault) error {
			c.FaultsFired[f.Kind]++
			for i, showings := 0, c.showingsIn(f.Round); i < len(showings); i++ {
				showings[i].Faults = append(showings[i].Faults, f.Kind)
			}
			if saved := c.Saved[f.Round]; saved != nil {
				saved.Faults = append(saved.Faults, f)
			}
			return c.owns(f.Campaign)
		}),
		each(c, results.Roles, func(change results.RoleChange) error {
			if saved := c.Saved[change.Round]; saved != nil {
				saved.Roles = append(saved.Roles, change)
			}
			return c.owns(change.Campaign)
		}),
		each(c, results.Operations, func(op results.Operation) error {
			if saved := c.Saved[op.Round]; saved != nil {
				saved.Operations = append(saved.Operations, op)
			}
			return c.owns(op.Campaign)
		}),
	)
}

// Reached returns how many points the run reached.
func (r Run) Reached() int {
	if len(r.Distinct) == 0 {
		return 0
	}
	return int(r.Distinct[len(r.Distinct)-1])
}

// Untested reports whether the campaign could not test. In format version 1, only its inconclusive rounds tell.
// Such a run is no evidence that its strategy misses a bug or reaches few points.
func (r Run) Untested() bool {
	return r.WhyUntested != "" || r.Signatures == 0 && 5*r.Inconclusive > len(r.Distinct)
}
