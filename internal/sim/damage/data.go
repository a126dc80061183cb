package damage

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"conan.example/conan/internal/sim/wire"
)

// Of the changes to a file's data since its last sync, the first few have reached the disk. Of the others:
//
//   - each sector has the writes to it up to some moment, whatever its neighbours have;
//   - the size is the file's at some moment, or an append is cut where a page ends, and no append leaves a gap;
//   - nothing survives that came after a lost truncation.
const sectorSize, pageSize = 512, 4096

// unsyncedData returns the writes and resizes of each inode since its last sync.
func unsyncedData(changes []change) map[uint64][]change {
	unsynced := map[uint64][]change{}
	for _, c := range changes {
		switch c.Kind {
		case wire.ChangeSync:
			unsynced[c.Inode] = nil
		case wire.ChangeWrite, wire.ChangeResize:
			unsynced[c.Inode] = append(unsynced[c.Inode], c)
		}
	}
	return unsynced
}

// loseData takes the changes back, and then makes some of them again.
func (p *powerCut) loseData(path string, mode fs.FileMode, changes []change) error {
	if len(changes) > 0 && !p.total {
		changes = changes[p.random.IntN(len(changes)):]
	}
	if len(changes) == 0 {
		return nil
	}
	return whileWritable(path, mode, func(file *os.File) error {
		written, err := takeBack(file, changes)
		if err != nil {
			return err
		}
		again := redo{powerCut: p, file: file, size: changes[0].OldSize, ended: p.total, behind: map[int64]bool{}}
		for i, c := range changes {
			if c.Kind == wire.ChangeResize {
				err = errors.Join(err, again.resize(c))
			} else {
				err = errors.Join(err, again.write(c.Offset, written[i]))
			}
		}
		if len(again.losses) > 0 {
			p.lost = append(p.lost, fmt.Sprintf("in %s: %s", p.shown(path), abridged(again.losses)))
		}
		return err
	})
}

func abridged(losses []string) string {
	const most = 3
	if len(losses) > most {
		losses = append(losses[:most], fmt.Sprintf("and %d more", len(losses)-most))
	}
	return strings.Join(losses, "; ")
}

// takeBack returns the bytes that each change wrote.
func takeBack(file *os.File, changes []change) ([][]byte, error) {
	written := make([][]byte, len(changes))
	for i, c := range slices.Backward(changes) {
		var err error
		if written[i], err = io.ReadAll(io.NewSectionReader(file, c.Offset, c.Length)); err != nil {
			return nil, err
		}
		if err := file.Truncate(c.OldSize); err != nil {
			return nil, err
		}
		if _, err := io.Copy(io.NewOffsetWriter(file, c.Offset), c.saved); err != nil {
			return nil, err
		}
	}
	return written, nil
}

// A redo is one file, as the changes that reach the disk are made again.
type redo struct {
	*powerCut
	file *os.File
	size int64
	// sizeFixed says that a change of size is lost, and ended that all later changes are.
	sizeFixed, ended bool
	// behind has the sectors that have missed a write.
	behind map[int64]bool
	losses []string
}

func (r *redo) resize(c change) error {
	if c.Offset == c.OldSize {
		return nil
	}
	if r.ended || r.sizeFixed || r.random.IntN(2) == 0 {
		r.sizeFixed, r.ended = true, r.ended || c.Offset < c.OldSize
		r.losses = append(r.losses, fmt.Sprintf("the change of size from %d to %d", c.OldSize, c.Offset))
		return nil
	}
	r.size = c.Offset
	maps.DeleteFunc(r.behind, func(sector int64, _ bool) bool { return sector*sectorSize >= r.size })
	return r.file.Truncate(r.size)
}

func (r *redo) write(offset int64, data []byte) error {
	const none, torn = 1, 2 // and 0 for a write that arrives whole
	fate, end, missed := r.random.IntN(3), offset+int64(len(data)), int64(0)
	for sector := offset / sectorSize; sector*sectorSize < end; sector++ {
		at, next := max(offset, sector*sectorSize), min(end, (sector+1)*sectorSize)
		grows := next > r.size
		mayTear := fate == torn && (!grows || at%pageSize == 0 && at > offset)
		if r.ended || fate == none || r.behind[sector] || grows && r.sizeFixed || mayTear && r.random.IntN(2) == 0 {
			r.behind[sector], r.sizeFixed, missed = true, r.sizeFixed || grows, missed+next-at
			continue
		}
		if _, err := r.file.WriteAt(data[at-offset:next-offset], at); err != nil {
			return err
		}
		r.size = max(r.size, next)
	}
	if missed == int64(len(data)) && missed > 0 {
		r.losses = append(r.losses, fmt.Sprintf("the write of %d bytes at %d", len(data), offset))
	} else if missed > 0 {
		r.losses = append(r.losses, fmt.Sprintf("%d of the %d bytes written at %d", missed, len(data), offset))
	}
	return nil
}
