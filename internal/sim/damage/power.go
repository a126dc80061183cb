package damage

import (
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"conan.example/conan/internal/sim/wire"
)

// A powerCut allows only what ext4, XFS or Btrfs can do with its default settings. names.go and data.go have the rules.
type powerCut struct {
	Journal
	random *rand.Rand
	// total loses everything that can be lost.
	total bool
	lost  []string
}

// LosePower undoes a drawn part of the changes that no sync has covered, and returns a line for each loss.
func LosePower(journal Journal, random *rand.Rand) (lost []string, err error) {
	if journal.Size == 0 {
		return nil, nil
	}
	file, err := os.Open(filepath.Join(journal.Dir, wire.JournalName))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	changes, err := readChanges(file, journal.Size)
	if err != nil {
		return nil, err
	}
	for i, c := range slices.Backward(changes) {
		if c.Kind == wire.ChangeSyncAll {
			changes = changes[i+1:]
			break
		}
	}
	cut := &powerCut{Journal: journal, random: random, total: random.IntN(3) == 0}
	cut.loseNames(changes)

	unsynced := unsyncedData(changes)
	// Files go by name, since inode numbers differ from run to run.
	err = filepath.WalkDir(journal.Root+journal.Folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		inode := info.Sys().(*syscall.Stat_t).Ino
		changes := unsynced[inode]
		delete(unsynced, inode) // it may have another name too
		return cut.loseData(path, info.Mode(), changes)
	})
	return cut.lost, err
}

// shown returns a path, with or without Root, as one in the disk's folder.
func (p *powerCut) shown(path string) string {
	return strings.TrimPrefix(strings.TrimPrefix(path, p.Root), p.Folder+"/")
}

// whileWritable opens a file for change, even if its program has made it read-only.
func whileWritable(path string, mode fs.FileMode, change func(*os.File) error) error {
	if err := os.Chmod(path, mode|0o600); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := change(file); err != nil {
		return err
	}
	return file.Chmod(mode)
}
