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
		return Campaign{}, exit.Inputf("%s: the file has %d rows, but a folder holds one campaign", filepath.Join(dir, Campaigns.File()), len(rows))
	}
	return rows[0], nil
}

// Read returns the whole campaign in dir, from its journal if it was not closed.
// If dir holds no campaign, the error wraps fs.ErrNotExist.
func Read(dir string) (Campaign, []Point, []Record, error) {
	c, err := ReadCampaign(dir)
	if err != nil {
		return c, nil, nil, err
	}
	var records []Record
	header, err := readJournal(dir, func(r Record) {
		r.label(c.ID)
		if earlier := int(r.Round.Round) - 1; r.Amends && earlier >= 0 && earlier < len(records) {
			records[earlier].Findings = append(records[earlier].Findings, r.Findings...)
			return
		}
		records = append(records, r)
		c.Seconds = max(c.Seconds, r.Round.Elapsed)
	})
	if !errors.Is(err, fs.ErrNotExist) {
		return c, header.Points, records, err
	}
	points, pointsErr := Points.Read(dir)
	records, err = readRecords(dir)
	if err = cmp.Or(pointsErr, err); err != nil {
		// A lost table must not pass for a folder with no campaign, which a caller would overwrite.
		return c, nil, nil, exit.Inputf("%s", err.Error())
	}
	return c, points, records, nil
}

func readRecords(dir string) ([]Record, error) {
	rounds, err := Rounds.Read(dir)
	if err != nil {
		return nil, err
	}
	records := make([]Record, len(rounds))
	byRound := map[int64]*Record{}
	for i, round := range rounds {
		records[i].Round = round
		byRound[round.Round] = &records[i]
	}
	return records, cmp.Or(
		attach(dir, Hits, byRound, func(h Hit) int64 { return h.Round }, func(r *Record) *[]Hit { return &r.Hits }),
		attach(dir, Faults, byRound, func(f Fault) int64 { return f.Round }, func(r *Record) *[]Fault { return &r.Faults }),
		attach(dir, Findings, byRound, func(f Finding) int64 { return f.Round }, func(r *Record) *[]Finding { return &r.Findings }),
		attach(dir, Roles, byRound, func(c RoleChange) int64 { return c.Round }, func(r *Record) *[]RoleChange { return &r.Roles }),
		attach(dir, Operations, byRound, func(o Operation) int64 { return o.Round }, func(r *Record) *[]Operation { return &r.Operations }),
	)
}

// attach appends each row of a table to a list in the record of its round.
func attach[T any](dir string, table Table[T], records map[int64]*Record, round func(T) int64, list func(*Record) *[]T) error {
	return table.Scan(dir, func(rows []T) error {
		for _, row := range rows {
			record := records[round(row)]
			if record == nil {
				return fmt.Errorf("round %d is not in %s; the two files come from different runs", round(row), Rounds.File())
			}
			*list(record) = append(*list(record), row)
		}
		return nil
	})
}
