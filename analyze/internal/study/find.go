// Package study finds results under folders and reads them into the shapes that analysis needs.
// Of Conan's packages it imports only results and the helpers under internal.
package study

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/results"
)

// A Study is what some folders hold.
type Study struct {
	Entries []Entry // one for each campaign, in the order of their IDs
	// Open lists the folders of campaigns that are running or were killed, which have no Parquet to trust.
	Open []string
	// Repeated names the runs of a plan's piece that are left out, because another run of it counts.
	Repeated []string

	Systems   []results.System
	Bugs      []results.Bug
	Overheads []results.Overhead
	Delays    []results.Delay
}

// An Entry is a campaign's row, and the folder that holds its tables.
type Entry struct {
	Dir string
	// Packed says that the tables hold other campaigns too.
	Packed bool
	results.Campaign
}

// Name tells a user which campaign is meant.
func (e Entry) Name() string {
	if e.Packed {
		return e.ID + " in " + e.Dir
	}
	return e.Dir
}

var campaignFiles = []string{
	results.Campaigns.File(), results.Points.File(), results.Rounds.File(), results.Hits.File(),
	results.Faults.File(), results.Findings.File(), results.Roles.File(), results.Operations.File(),
}

// Find searches dirs and all below them. A campaign or a row that it finds twice counts once.
func Find(dirs []string) (*Study, error) {
	s := &Study{}
	campaignDirs := map[string]bool{}
	for _, root := range dirs {
		if info, err := os.Stat(root); err != nil {
			return nil, exit.Inputf("looking for results: %w", err)
		} else if !info.IsDir() {
			return nil, exit.Inputf("%s is a file; give the folder that holds the results", root)
		}
		// The separator makes the walk enter a root that is a symbolic link.
		err := filepath.WalkDir(root+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
			dir, name := filepath.Dir(path), filepath.Base(path)
			switch {
			case err != nil:
				return exit.Inputf("looking for results: %w", err)
			case entry.IsDir() || strings.HasPrefix(name, "."):
			case name == results.Trace.File():
				// A finding's folder has the events of its round, which only its own report shows.
			case name == results.JournalFile || slices.Contains(campaignFiles, name):
				campaignDirs[dir] = true
			case filepath.Ext(name) == ".parquet":
				return s.addTable(dir, name)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(campaignDirs)) {
		if err := s.addCampaigns(dir); err != nil {
			return nil, err
		}
	}
	// Of two copies, the one that ran longer is the later.
	slices.SortStableFunc(s.Entries, func(a, b Entry) int { return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(b.Seconds, a.Seconds)) })
	s.Entries = slices.CompactFunc(s.Entries, func(a, b Entry) bool { return a.ID == b.ID })
	s.dropRepeatedPieces()
	return s, nil
}

func (s *Study) addCampaigns(dir string) error {
	if _, err := os.Stat(filepath.Join(dir, results.JournalFile)); !errors.Is(err, fs.ErrNotExist) {
		s.Open = append(s.Open, dir)
		return nil
	}
	campaigns, err := results.Campaigns.Read(dir)
	if errors.Is(err, fs.ErrNotExist) {
		for _, name := range campaignFiles {
			if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
				return exit.Inputf("%s has no %s beside it; copy a campaign's folder whole", filepath.Join(dir, name), results.Campaigns.File())
			}
		}
	}
	if err == nil && len(campaigns) == 0 {
		return exit.Inputf("%s has no rows; restore it, or run its campaign again", filepath.Join(dir, results.Campaigns.File()))
	}
	for _, campaign := range campaigns {
		s.Entries = append(s.Entries, Entry{dir, len(campaigns) > 1, campaign})
	}
	return err
}

func (s *Study) addTable(dir, name string) error {
	switch name {
	case results.Systems.File():
		return results.Merge(&s.Systems, results.Systems, dir)
	case results.Bugs.File():
		return results.Merge(&s.Bugs, results.Bugs, dir)
	case results.Overheads.File():
		return results.Merge(&s.Overheads, results.Overheads, dir)
	case results.Delays.File():
		return results.Merge(&s.Delays, results.Delays, dir)
	}
	return exit.Inputf("%s is not one of Conan's tables; move it out of the results, or give it back its name", filepath.Join(dir, name))
}
