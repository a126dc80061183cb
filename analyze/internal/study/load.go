package study

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"sort"

	"conan.example/conan/internal/results"
)

// A Brief is the part of a campaign that comparisons need.
type Brief struct {
	Entry
	PointsTotal int
	// PointSet is equal for builds with the same points.
	PointSet     string
	Inconclusive int
	// CPU is the processor seconds of all its rounds, or 0 if its results do not say.
	CPU float64
	// Distinct and Cumulative count, after each round, the points reached so far and all the times that they were.
	Distinct, Cumulative []float64
	Causes               int // how many findings it has, not counting their symptoms
	// Showings has the first round of each finding that a bug's test could tell from the others.
	Showings []Showing
}

// A Showing is a finding with what its round adds.
type Showing struct {
	results.Finding
	// Elapsed and CPU are the campaign's seconds by then.
	Elapsed, CPU float64
	Faults       []string // the kinds that fired
}

// A Campaign is a Brief with what its report needs besides.
type Campaign struct {
	Brief
	Points []Point
	// Rounds lacks the sequences, which are large. Saved has those that matter.
	Rounds      []results.Round
	FaultsFired map[string]int
	Checks      results.Checks
	AllFindings []results.Finding
	// Honest has every signature, and says whether it ever showed without a byzantine fault.
	Honest map[string]bool
	// ListedUnder maps the signature of a symptom to that of its cause.
	ListedUnder map[string]string
	// Saved holds the first round of each signature, and all others that have a timeline.
	Saved map[int64]*results.Rows

	lastHit int // the index in Rounds of the latest hit's round, which the next hit most likely shares
}

// A Point is a state change point with its totals.
type Point struct {
	results.Point
	Count int64
	First int // the place of the first round that reached it, from 1, or 0
}

// Load reads campaigns that share a folder, in one pass over each table. Hits pass through a batch at a time,
// so memory follows the count of rounds alone.
func Load(entries []Entry) ([]*Campaign, error) {
	f := folder{dir: entries[0].Dir, byID: map[string]*Campaign{}}
	listed, err := results.Campaigns.Read(f.dir)
	if err != nil {
		return nil, err
	}
	for _, row := range listed {
		f.byID[row.ID] = nil
	}
	for _, entry := range entries {
		c := &Campaign{Brief: Brief{Entry: entry}, FaultsFired: map[string]int{}, Saved: map[int64]*results.Rows{}}
		f.campaigns, f.byID[c.ID] = append(f.campaigns, c), c
	}
	for _, step := range []func() error{f.loadPoints, f.loadFindings, f.loadRounds, f.loadHits, f.loadTimelines} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return f.campaigns, nil
}

// A folder is the campaigns that are being read from one set of tables.
type folder struct {
	dir       string
	campaigns []*Campaign
	// byID also has the folder's other campaigns, as nil. Their rows are skipped.
	byID map[string]*Campaign
}

// dispatch hands every row of a table to the campaign that it names.
func dispatch[T any](f folder, table results.Table[T], id func(T) string, add func(*Campaign, T)) error {
	return table.Scan(f.dir, func(rows []T) error {
		for _, row := range rows {
			c, listed := f.byID[id(row)]
			if !listed {
				return strayError(id(row))
			}
			if c != nil {
				add(c, row)
			}
		}
		return nil
	})
}

func strayError(id string) error {
	return fmt.Errorf("the file has rows of campaign %q, which is not in %s; copy a campaign's folder whole", id, results.Campaigns.File())
}

func (f folder) loadPoints() error {
	err := dispatch(f, results.Points, func(p results.Point) string { return p.Campaign }, func(c *Campaign, p results.Point) {
		c.Points = append(c.Points, Point{Point: p})
	})
	for _, c := range f.campaigns {
		sum := sha256.New()
		for _, p := range c.Points {
			_, _ = fmt.Fprintln(sum, p.ID) // a hash takes everything
		}
		slices.SortStableFunc(c.Points, func(a, b Point) int { return cmp.Compare(a.Point.Point, b.Point.Point) })
		c.PointsTotal, c.PointSet = len(c.Points), fmt.Sprintf("%.3x", sum.Sum(nil))
	}
	return err
}

func (f folder) loadFindings() error {
	err := dispatch(f, results.Findings, func(row results.Finding) string { return row.Campaign }, func(c *Campaign, row results.Finding) {
		c.AllFindings = append(c.AllFindings, row)
	})
	for _, c := range f.campaigns {
		c.chooseShowings()
		err = cmp.Or(err, c.groupByCause())
	}
	return err
}

func (c *Campaign) chooseShowings() {
	slices.SortStableFunc(c.AllFindings, func(a, b results.Finding) int { return cmp.Compare(a.Round, b.Round) })
	seen, shown := map[string]bool{}, map[results.Finding]bool{}
	for _, f := range c.AllFindings {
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
}

func (c *Campaign) showingsIn(round int64) []Showing {
	from := sort.Search(len(c.Showings), func(i int) bool { return c.Showings[i].Round >= round })
	to := sort.Search(len(c.Showings), func(i int) bool { return c.Showings[i].Round > round })
	return c.Showings[from:to]
}

func (f folder) loadRounds() error {
	err := dispatch(f, results.Rounds, func(r results.Round) string { return r.Campaign }, func(c *Campaign, r results.Round) {
		if saved := c.Saved[r.Round]; saved != nil {
			saved.Round = r
		}
		if r.Verdict == "inconclusive" {
			c.Inconclusive++
		}
		for i, showings := 0, c.showingsIn(r.Round); i < len(showings); i++ {
			showings[i].Elapsed, showings[i].CPU = r.Elapsed, r.CPU
		}
		c.CPU = max(c.CPU, r.CPU)
		c.Checks.Add(r.Checks)
		r.Sequence, r.Setting, r.Calls, r.Checks, r.Features = "", "", "", "", nil
		c.Rounds = append(c.Rounds, r)
	})
	for _, c := range f.campaigns {
		slices.SortStableFunc(c.Rounds, func(a, b results.Round) int { return cmp.Compare(a.Round, b.Round) })
		c.Distinct, c.Cumulative = make([]float64, len(c.Rounds)), make([]float64, len(c.Rounds))
	}
	return err
}

// loadHits does without dispatch, because hits are most of all rows: it looks a campaign up only when the ID
// changes, and does not decode the IDs in a folder of one campaign.
func (f folder) loadHits() error {
	c, id, columns := f.campaigns[0], f.campaigns[0].ID, []string{"round", "point", "count"}
	packed := c.Packed
	if packed {
		columns = append(columns, "campaign")
	}
	err := results.Hits.Scan(f.dir, func(hits []results.Hit) error {
		for _, hit := range hits {
			if packed && hit.Campaign != id {
				next, listed := f.byID[hit.Campaign]
				if !listed {
					return strayError(hit.Campaign)
				}
				c, id = next, hit.Campaign
			}
			if c == nil {
				continue
			}
			if err := c.addHit(hit); err != nil {
				return err
			}
		}
		return nil
	}, columns...)
	for _, c := range f.campaigns {
		c.sumHits()
	}
	return err
}

func (c *Campaign) addHit(hit results.Hit) error {
	if c.lastHit >= len(c.Rounds) || c.Rounds[c.lastHit].Round != hit.Round {
		var found bool
		c.lastHit, found = slices.BinarySearchFunc(c.Rounds, hit.Round, func(r results.Round, n int64) int { return cmp.Compare(r.Round, n) })
		if !found {
			return fmt.Errorf("round %d is not in %s; the two files come from different runs", hit.Round, results.Rounds.File())
		}
	}
	if hit.Point < 0 || hit.Point >= int64(len(c.Points)) {
		return fmt.Errorf("point %d is not in %s; the two files come from different runs", hit.Point, results.Points.File())
	}
	point := &c.Points[hit.Point]
	if hit.Count > 0 && (point.First == 0 || c.lastHit+1 < point.First) {
		point.First = c.lastHit + 1
	}
	point.Count += hit.Count
	c.Cumulative[c.lastHit] += float64(hit.Count)
	return nil
}

// sumHits turns each round's counts into running totals.
func (c *Campaign) sumHits() {
	for _, point := range c.Points {
		if point.First > 0 {
			c.Distinct[point.First-1]++
		}
	}
	for i := 1; i < len(c.Rounds); i++ {
		c.Distinct[i] += c.Distinct[i-1]
		c.Cumulative[i] += c.Cumulative[i-1]
	}
}

func (f folder) loadTimelines() error {
	return cmp.Or(
		dispatch(f, results.Faults, func(fault results.Fault) string { return fault.Campaign }, func(c *Campaign, fault results.Fault) {
			c.FaultsFired[fault.Kind]++
			for i, showings := 0, c.showingsIn(fault.Round); i < len(showings); i++ {
				showings[i].Faults = append(showings[i].Faults, fault.Kind)
			}
			if saved := c.Saved[fault.Round]; saved != nil {
				saved.Faults = append(saved.Faults, fault)
			}
		}),
		dispatch(f, results.Roles, func(change results.RoleChange) string { return change.Campaign }, func(c *Campaign, change results.RoleChange) {
			if saved := c.Saved[change.Round]; saved != nil {
				saved.Roles = append(saved.Roles, change)
			}
		}),
		dispatch(f, results.Operations, func(op results.Operation) string { return op.Campaign }, func(c *Campaign, op results.Operation) {
			if saved := c.Saved[op.Round]; saved != nil {
				saved.Operations = append(saved.Operations, op)
			}
		}),
	)
}

// Reached returns how many points the campaign reached.
func (b Brief) Reached() int {
	if len(b.Distinct) == 0 {
		return 0
	}
	return int(b.Distinct[len(b.Distinct)-1])
}

// Untested reports whether the campaign could not test. In format version 1, only its inconclusive rounds tell.
// Such a campaign is no evidence that its strategy misses a bug or reaches few points.
func (b Brief) Untested() bool {
	// "conan monitor" has no settings, and sets out to judge no round.
	return b.WhyUntested != "" || b.Settings != "{}" && b.Causes == 0 && results.TooManyInconclusive(b.Inconclusive, len(b.Distinct))
}
