package driver

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"conan.example/conan/internal/sim/damage"
	"conan.example/conan/internal/sim/wire"
)

// A Disk is the folder in which a machine keeps its data. Its faults outlast a restart, and may overlap.
type Disk struct {
	shared *wire.Disk
	// folder is its path after Root.
	folder, journal string
}

// Mount makes a folder under Root a machine's disk, before the machine's first process starts. A disk can
// lose power only if it is journaled, which makes its writes cost more real time.
func Mount(machine int, dir string, journaled bool) (*Disk, error) {
	if theKernel == nil {
		return nil, errNotSimulated
	}
	d := &Disk{
		shared: theKernel.disk(machine), folder: filepath.Join("/", strings.TrimPrefix(dir, Root)),
		journal: filepath.Join(Root, wire.Journals, strconv.Itoa(machine)),
	}
	if len(d.folder) >= len(d.shared.Folder) {
		return nil, fmt.Errorf("the path of the disk %s is too long", dir)
	}
	copy(d.shared.Folder[:], d.folder)
	if d.shared.Journaled = journaled; journaled {
		return d, os.MkdirAll(d.journal, 0o700)
	}
	return d, nil
}

// Slow adds to the time that each sync takes, until heal is called.
func (d *Disk) Slow(by time.Duration) (heal func()) { return raise(&d.shared.SyncTime, int64(by)) }

// Break makes every change and every sync fail with EIO, until heal is called.
func (d *Disk) Break() (heal func()) { return raise(&d.shared.Broken, 1) }

// Fill makes every change that needs room fail with ENOSPC, until heal is called.
func (d *Disk) Fill() (heal func()) { return raise(&d.shared.Full, 1) }

func raise(level *int64, by int64) (lower func()) {
	atomic.AddInt64(level, by)
	return func() { atomic.AddInt64(level, -by) }
}

// LastFailure returns when Break or Fill last made a call fail. It is long ago if they never have.
func (d *Disk) LastFailure() time.Time { return time.Unix(0, d.shared.LastFailure) }

// LosePower undoes a drawn part of the changes that no sync has covered, and says which. The machine's process must have ended.
func (d *Disk) LosePower() (lost []string, err error) {
	if !d.shared.Journaled {
		return nil, errors.New("a disk with no journal cannot lose power")
	}
	lost, err = damage.LosePower(damage.Journal{Root: Root, Folder: d.folder, Dir: d.journal, Size: d.shared.JournalSize}, newRandom())
	d.shared.JournalSize = 0
	return lost, errors.Join(err, os.RemoveAll(d.journal), os.Mkdir(d.journal, 0o700))
}

// SecurePower stops the journal, which otherwise keeps every file that is removed. The disk can then no longer lose power.
func (d *Disk) SecurePower() { d.shared.Journaled = false }

// Corrupt damages one file and says how, or returns "" if there is none. The machine's process must have ended.
func (d *Disk) Corrupt(except []string) (how string, err error) {
	return damage.Corrupt(Root+d.folder, except, newRandom())
}

// newRandom follows the world's seed, as all chance does here.
func newRandom() *rand.Rand { return rand.New(rand.NewPCG(rand.Uint64(), 0)) }
