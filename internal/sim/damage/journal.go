// Package damage does to a stopped machine's files what a power cut or a failing disk would. It imports wire.
package damage

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"slices"

	"conan.example/conan/internal/sim/wire"
)

// A Journal has every change to a disk since it last lost power.
type Journal struct {
	// Root is the world's folder, and Folder the disk's path after it.
	Root, Folder string
	// Dir has the journal's file, of which Size bytes are valid.
	Dir  string
	Size int64
}

type change struct {
	wire.Change
	// at is the record's offset in the journal.
	at          int64
	path, other string
	saved       *io.SectionReader
}

func (c *change) isSync() bool { return c.Kind == wire.ChangeSync || c.Kind == wire.ChangeSyncAll }

// readChanges returns them in order, with each sync at the moment when it began.
func readChanges(journal io.ReaderAt, size int64) ([]change, error) {
	var changes []change
	for at := int64(0); at < size; {
		c, record := change{at: at}, io.NewSectionReader(journal, at, size-at)
		if err := binary.Read(record, binary.LittleEndian, &c.Change); err != nil {
			return nil, fmt.Errorf("reading the journal of unsynced writes: %w", err)
		}
		paths := make([]byte, c.PathBytes+c.OtherBytes)
		if _, err := io.ReadFull(record, paths); err != nil {
			return nil, fmt.Errorf("reading the journal of unsynced writes: %w", err)
		}
		at += int64(binary.Size(c.Change) + len(paths))
		c.path, c.other, c.saved = string(paths[:c.PathBytes]), string(paths[c.PathBytes:]), io.NewSectionReader(journal, at, c.SavedBytes)
		changes, at = append(changes, c), at+c.SavedBytes
	}
	moment := func(c change) int64 {
		if c.isSync() {
			return c.Offset - 1
		}
		return c.at
	}
	slices.SortStableFunc(changes, func(a, b change) int { return cmp.Compare(moment(a), moment(b)) })
	return changes, nil
}
