package results

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"

	"conan.example/conan/internal/exit"
)

// Pack copies the tables in and below the roots into the folder to, with one file for each kind of table.
// The folder must be new or empty. The campaigns table comes last, so analysis refuses a half-packed folder.
func Pack(roots []string, to string) error {
	if err := CheckUnused(to); err != nil {
		return err
	}
	holding := map[string][]string{} // by a table's file name, the folders that have it
	for _, root := range roots {
		err := filepath.WalkDir(root+string(filepath.Separator), func(path string, _ fs.DirEntry, err error) error {
			holding[filepath.Base(path)] = append(holding[filepath.Base(path)], filepath.Dir(path))
			return err
		})
		if err != nil {
			return exit.Inputf("looking for results: %w", err)
		}
	}
	if open := holding[JournalFile]; len(open) > 0 {
		return exit.Inputf("the campaign in %s is still running, or was killed; let it finish, or run it again with --resume", open[0])
	}
	dirs, folderOf := holding[Campaigns.File()], map[string]string{}
	for _, dir := range dirs {
		campaigns, err := Campaigns.Read(dir)
		if err != nil {
			return err
		}
		for _, c := range campaigns {
			if other, twice := folderOf[c.ID]; twice {
				return exit.Inputf("the campaign %s is in both %s and %s; remove one copy", c.ID, other, dir)
			}
			folderOf[c.ID] = dir
		}
	}
	if err := os.MkdirAll(to, 0o755); err != nil {
		return exit.Inputf("creating the output folder: %w", err)
	}
	err := cmp.Or(
		packMerged(Systems, holding, to), packMerged(Bugs, holding, to), packMerged(Overheads, holding, to), packMerged(Delays, holding, to),
		Points.pack(dirs, to), Rounds.pack(dirs, to), Hits.pack(dirs, to), Faults.pack(dirs, to),
		Findings.pack(dirs, to), Roles.pack(dirs, to), Operations.pack(dirs, to),
	)
	if err != nil {
		return err
	}
	return Campaigns.pack(dirs, to)
}

// pack writes the rows of each of dirs in turn.
func (t Table[T]) pack(dirs []string, to string) error {
	if len(dirs) == 0 {
		return nil
	}
	w, err := t.create(to)
	if err != nil {
		return err
	}
	defer w.Discard()
	for _, dir := range dirs {
		if err := t.Scan(dir, func(rows []T) error { w.Add(rows...); return nil }); err != nil {
			return err
		}
	}
	return w.Commit()
}

// packMerged packs one of a plan's tables, of which every shard may have a copy.
func packMerged[T comparable](t Table[T], holding map[string][]string, to string) error {
	var all []T
	for _, dir := range holding[t.File()] {
		if err := Merge(&all, t, dir); err != nil {
			return err
		}
	}
	if len(all) == 0 {
		return nil
	}
	return t.Write(to, all)
}
