package results

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"sync"

	"github.com/gofrs/flock"

	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/results/columnar"
)

// A Writer saves one campaign in its folder. It is safe for concurrent use.
type Writer struct {
	dir      string
	campaign Campaign
	points   []Point
	lock     *flock.Flock

	mu      sync.Mutex
	journal *os.File
	failed  error // after a failed write the journal may end in half a line, so nothing may follow
}

// Create starts a campaign in dir, which must exist, and locks dir until Close.
// If dir already holds a campaign, the error wraps fs.ErrExist.
func Create(dir string, c Campaign, points []Point) (*Writer, error) {
	lock, err := lockFolder(dir)
	if err != nil {
		return nil, err
	}
	w := &Writer{dir: dir, campaign: c, points: slices.Clone(points), lock: lock}
	for i := range w.points {
		w.points[i].Campaign = c.ID
	}
	switch _, err = ReadCampaign(dir); {
	case err == nil:
		err = exit.Inputf("a campaign's %w in %s; continue it with --resume, or choose another --out", fs.ErrExist, dir)
	case errors.Is(err, fs.ErrNotExist):
		w.journal, err = startJournal(dir, c, w.points, nil)
	}
	if err != nil {
		return nil, errors.Join(err, lock.Unlock())
	}
	return w, nil
}

// Resume reopens the campaign in dir, whether it was closed or killed, and returns what it holds.
// If dir holds no campaign, the error wraps fs.ErrNotExist.
func Resume(dir string) (*Writer, Campaign, []Point, []Rows, error) {
	lock, err := lockFolder(dir)
	if err != nil {
		return nil, Campaign{}, nil, nil, err
	}
	w := &Writer{dir: dir, lock: lock}
	var all []Rows
	if w.campaign, w.points, all, err = Read(dir); err == nil {
		w.journal, err = startJournal(dir, w.campaign, w.points, all)
	}
	if err != nil {
		return nil, Campaign{}, nil, nil, errors.Join(err, lock.Unlock())
	}
	return w, w.campaign, slices.Clone(w.points), all, nil
}

// lockFolder locks the folder itself, so that no lock file is left and a kill frees it.
func lockFolder(dir string) (*flock.Flock, error) {
	lock := flock.New(dir, flock.SetFlag(os.O_RDONLY))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, exit.Inputf("opening the campaign's folder: %w", err)
	}
	if !locked {
		return nil, exit.Inputf("another campaign is running in %s; wait for it, or choose another --out", dir)
	}
	return lock, nil
}

// Add saves a round. Once it returns, the round survives a kill of this process.
// Every row takes its Campaign from the Writer and its Round from saved.Round.
func (w *Writer) Add(saved Rows) error {
	line, err := json.Marshal(saved)
	w.mu.Lock()
	defer w.mu.Unlock()
	if err == nil {
		if w.failed == nil {
			_, w.failed = w.journal.Write(append(line, '\n'))
		}
		err = w.failed
	}
	if err != nil {
		return fmt.Errorf("saving round %d: %w", saved.Round.Round, err)
	}
	return nil
}

// Amend adds the findings of a rerun to a round that has been saved.
func (w *Writer) Amend(round int64, findings []Finding) error {
	return w.Add(Rows{Round: Round{Round: round}, Findings: findings, Amends: true})
}

// MarkUntested sets the campaign's WhyUntested column, or with nil clears it.
func (w *Writer) MarkUntested(why error) {
	if w.campaign.WhyUntested = ""; why != nil {
		w.campaign.WhyUntested = why.Error()
	}
}

// SetSymptoms sets the campaign's Symptoms column.
func (w *Writer) SetSymptoms(listedUnder map[string]string) {
	column, _ := json.Marshal(listedUnder) // a map of strings always encodes
	w.campaign.Symptoms = string(column)
}

// Close turns the journal into Parquet and unlocks the folder. The times are totals over all runs of the campaign.
// If Close fails or is killed, the journal stays and Resume finds every round.
func (w *Writer) Close(seconds, buildSeconds float64, finished bool) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.campaign.Seconds, w.campaign.BuildSeconds, w.campaign.Finished = seconds, buildSeconds, finished
	err := w.journal.Close()
	if err == nil {
		err = w.writeTables()
	}
	if err == nil {
		err = os.Remove(w.journal.Name())
	}
	return errors.Join(err, w.lock.Unlock())
}

func (w *Writer) writeTables() error {
	set := &tableSet{dir: w.dir}
	defer set.discard()
	rounds, hits, faults := join(set, Rounds), join(set, Hits), join(set, Faults)
	findings, roles, operations := join(set, Findings), join(set, Roles), join(set, Operations)
	points, campaigns := join(set, Points), join(set, Campaigns)
	if set.err != nil {
		return set.err
	}
	points.Add(w.points...)
	campaigns.Add(w.campaign)
	_, err := readJournal(w.dir, func(r Rows) {
		r.label(w.campaign.ID)
		if !r.Amends {
			rounds.Add(r.Round)
		}
		hits.Add(r.Hits...)
		faults.Add(r.Faults...)
		findings.Add(r.Findings...)
		roles.Add(r.Roles...)
		operations.Add(r.Operations...)
	})
	for i := 0; err == nil && i < len(set.drafts); i++ {
		err = set.drafts[i].Commit()
	}
	return err
}

// A tableSet is the tables that are being written to one folder.
type tableSet struct {
	dir    string
	drafts []interface {
		Commit() error
		Discard()
	}
	err error
}

func join[T any](set *tableSet, table Table[T]) *columnar.Writer[T] {
	if set.err != nil {
		return nil
	}
	var w *columnar.Writer[T]
	if w, set.err = table.create(set.dir); set.err == nil {
		set.drafts = append(set.drafts, w)
	}
	return w
}

func (set *tableSet) discard() {
	for _, draft := range set.drafts {
		draft.Discard()
	}
}

// label makes every row name its campaign and round.
func (r *Rows) label(campaign string) {
	r.Round.Campaign = campaign
	round := r.Round.Round
	for i := range r.Hits {
		r.Hits[i].Campaign, r.Hits[i].Round = campaign, round
	}
	for i := range r.Faults {
		r.Faults[i].Campaign, r.Faults[i].Round = campaign, round
	}
	for i := range r.Findings {
		r.Findings[i].Campaign, r.Findings[i].Round = campaign, round
	}
	for i := range r.Roles {
		r.Roles[i].Campaign, r.Roles[i].Round = campaign, round
	}
	for i := range r.Operations {
		r.Operations[i].Campaign, r.Operations[i].Round = campaign, round
	}
}

// CheckUnused refuses an output folder that cannot be one, or that holds anything but those names.
func CheckUnused(dir string, names ...string) error {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return exit.Inputf("cannot use the output folder: %w", err)
	}
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return !slices.Contains(names, e.Name()) }) {
		return exit.Inputf("%s is not empty; choose another folder", dir)
	}
	return nil
}
