package results

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"conan.example/conan/internal/exit"
)

// ReadCampaign returns the Campaign row of dir without reading its rounds. A campaign that is running or was
// killed is not Finished. If dir holds no campaign, the error wraps fs.ErrNotExist.
func ReadCampaign(dir string) (Campaign, error) {
	if header, err := readJournal(dir, nil); !errors.Is(err, fs.ErrNotExist) {
		return header.Campaign, err
	}
	rows, err := Campaigns.Read(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Campaign{}, exit.Inputf("%s holds no campaign: %w", dir, err)
	case err != nil:
		return Campaign{}, err
	case len(rows) != 1:
		return Campaign{}, exit.Inputf("%s: the file has %d rows, but this needs a folder of one campaign; only \"conan analyze\" reads packed results", filepath.Join(dir, Campaigns.File()), len(rows))
	}
	return rows[0], nil
}

// Read returns the whole campaign in dir, from its journal if it was not closed.
// If dir holds no campaign, the error wraps fs.ErrNotExist.
func Read(dir string) (Campaign, []Point, []Rows, error) {
	c, err := ReadCampaign(dir)
	if err != nil {
		return c, nil, nil, err
	}
	var all []Rows
	header, err := readJournal(dir, func(r Rows) {
		r.label(c.ID)
		if earlier := int(r.Round.Round) - 1; r.Amends && earlier >= 0 && earlier < len(all) {
			all[earlier].Findings = append(all[earlier].Findings, r.Findings...)
			return
		}
		all = append(all, r)
		c.Seconds = max(c.Seconds, r.Round.Elapsed)
	})
	if !errors.Is(err, fs.ErrNotExist) {
		return c, header.Points, all, err
	}
	points, pointsErr := Points.Read(dir)
	all, err = readRows(dir)
	if err = cmp.Or(pointsErr, err); err != nil {
		// A lost table must not pass for a folder with no campaign, which a caller would overwrite.
		return c, nil, nil, exit.Inputf("%s", err.Error())
	}
	return c, points, all, nil
}

func readRows(dir string) ([]Rows, error) {
	rounds, err := Rounds.Read(dir)
	if err != nil {
		return nil, err
	}
	all := make([]Rows, len(rounds))
	byRound := map[int64]*Rows{}
	for i, round := range rounds {
		all[i].Round = round
		byRound[round.Round] = &all[i]
	}
	return all, cmp.Or(
		attach(dir, Hits, byRound, func(h Hit) int64 { return h.Round }, func(r *Rows) *[]Hit { return &r.Hits }),
		attach(dir, Faults, byRound, func(f Fault) int64 { return f.Round }, func(r *Rows) *[]Fault { return &r.Faults }),
		attach(dir, Findings, byRound, func(f Finding) int64 { return f.Round }, func(r *Rows) *[]Finding { return &r.Findings }),
		attach(dir, Roles, byRound, func(c RoleChange) int64 { return c.Round }, func(r *Rows) *[]RoleChange { return &r.Roles }),
		attach(dir, Operations, byRound, func(o Operation) int64 { return o.Round }, func(r *Rows) *[]Operation { return &r.Operations }),
	)
}

// attach appends each row of a table to a list among the rows of its round.
func attach[T any](dir string, table Table[T], all map[int64]*Rows, round func(T) int64, list func(*Rows) *[]T) error {
	return table.Scan(dir, func(rows []T) error {
		for _, row := range rows {
			saved := all[round(row)]
			if saved == nil {
				return fmt.Errorf("round %d is not in %s; the two files come from different runs", round(row), Rounds.File())
			}
			*list(saved) = append(*list(saved), row)
		}
		return nil
	})
}
