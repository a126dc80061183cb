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
	Folders []Folder // one for each campaign, in the order of their IDs
	// Open lists the folders of campaigns that are running or were killed, which have no Parquet to trust.
	Open []string
	// Repeated names the runs of a plan's piece that are left out, because another run of it counts.
	Repeated []string

	Systems   []results.System
	Bugs      []results.Bug
	Overheads []results.Overhead
	Delays    []results.Delay
}

// A Folder is where a campaign is.
type Folder struct {
	Dir string
	results.Campaign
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
		if err := s.addCampaign(dir); err != nil {
			return nil, err
		}
	}
	// Of two copies, the one that ran longer is the later.
	slices.SortStableFunc(s.Folders, func(a, b Folder) int { return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(b.Seconds, a.Seconds)) })
	s.Folders = slices.CompactFunc(s.Folders, func(a, b Folder) bool { return a.ID == b.ID })
	s.dropRepeatedPieces()
	return s, nil
}

func (s *Study) addCampaign(dir string) error {
	if _, err := os.Stat(filepath.Join(dir, results.JournalFile)); !errors.Is(err, fs.ErrNotExist) {
		s.Open = append(s.Open, dir)
		return nil
	}
	campaign, err := results.ReadCampaign(dir)
	if errors.Is(err, fs.ErrNotExist) {
		for _, name := range campaignFiles {
			if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
				return exit.Inputf("%s has no %s beside it; copy a campaign's folder whole", filepath.Join(dir, name), results.Campaigns.File())
			}
		}
	}
	s.Folders = append(s.Folders, Folder{dir, campaign})
	return err
}

func (s *Study) addTable(dir, name string) error {
	switch name {
	case results.Systems.File():
		return merge(&s.Systems, results.Systems, dir)
	case results.Bugs.File():
		return merge(&s.Bugs, results.Bugs, dir)
	case results.Overheads.File():
		return merge(&s.Overheads, results.Overheads, dir)
	case results.Delays.File():
		return merge(&s.Delays, results.Delays, dir)
	}
	return exit.Inputf("%s is not one of Conan's tables; move it out of the results, or give it back its name", filepath.Join(dir, name))
}

// merge adds a table's rows, except those that an earlier file had.
func merge[T comparable](all *[]T, table results.Table[T], dir string) error {
	rows, err := table.Read(dir)
	seen := map[T]bool{}
	for _, row := range *all {
		seen[row] = true
	}
	*all = append(*all, slices.DeleteFunc(rows, func(row T) bool { return seen[row] })...)
	return err
}
