package results

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/results/columnar"
)

// schemaVersion is in every file. A new column does not change it:
// a column that an older file lacks reads as zero.
const schemaVersion = 1

// A Table is a Parquet file of rows of type T, with a fixed name in its folder.
type Table[T any] struct{ name string }

// The tables of a campaign's folder.
var (
	Campaigns  = Table[Campaign]{"campaigns"}
	Points     = Table[Point]{"points"}
	Rounds     = Table[Round]{"rounds"}
	Hits       = Table[Hit]{"hits"}
	Faults     = Table[Fault]{"faults"}
	Findings   = Table[Finding]{"findings"}
	Roles      = Table[RoleChange]{"roles"}
	Operations = Table[Operation]{"operations"}
)

// File returns the name of the table's file.
func (t Table[T]) File() string { return t.name + ".parquet" }

// Write replaces the table in dir, atomically.
func (t Table[T]) Write(dir string, rows []T) error {
	w, err := t.create(dir)
	if err != nil {
		return err
	}
	defer w.Discard()
	w.Add(rows...)
	return w.Commit()
}

// Read returns all rows of the table in dir. If there is no such file, the error wraps fs.ErrNotExist.
func (t Table[T]) Read(dir string) ([]T, error) {
	var rows []T
	err := t.Scan(dir, func(batch []T) error {
		rows = append(rows, batch...)
		return nil
	})
	return rows, err
}

// Scan passes the table's rows to visit in order, a batch at a time, and reuses the batch.
// If columns are named, it fills only those.
func (t Table[T]) Scan(dir string, visit func([]T) error, columns ...string) error {
	path := filepath.Join(dir, t.File())
	err := columnar.Scan(path, t.stamp(), columns, visit)
	switch {
	case err == nil:
		return nil
	case errors.As(err, new(*fs.PathError)):
		return exit.Inputf("reading results: %w", err)
	default:
		return exit.Inputf("%s: %w", path, err)
	}
}

func (t Table[T]) create(dir string) (*columnar.Writer[T], error) {
	w, err := columnar.Create[T](filepath.Join(dir, t.File()), t.stamp())
	if err != nil {
		return nil, fmt.Errorf("saving results: %w", err)
	}
	return w, nil
}

func (t Table[T]) stamp() columnar.Stamp {
	return columnar.Stamp{Table: t.name, Version: schemaVersion}
}

// Merge adds the rows of the table in dir to all, except those that an earlier file had.
func Merge[T comparable](all *[]T, table Table[T], dir string) error {
	rows, err := table.Read(dir)
	seen := map[T]bool{}
	for _, row := range *all {
		seen[row] = true
	}
	*all = append(*all, slices.DeleteFunc(rows, func(row T) bool { return seen[row] })...)
	return err
}
