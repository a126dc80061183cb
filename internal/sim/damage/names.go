package damage

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"

	"conan.example/conan/internal/sim/wire"
)

// A creation, rename or removal is all or nothing. File systems commit these in order, so all up to a drawn moment
// survive. A later one survives only if, afterwards:
//
//   - its folder was synced;
//   - the file that it names, or anything inside that, was synced; or
//   - a change survives that names the same path, or one inside it or above it.
type pins struct {
	// paths are those that must stay as they are, with all the folders above them.
	paths map[string]bool
	// syncedFolders keep their own entries, and trees everything inside them.
	syncedFolders, trees map[string]bool
}

func (p pins) add(name string) {
	for ; len(name) > 1; name = path.Dir(name) {
		p.paths[name] = true
	}
}

func (p pins) hold(name string) bool {
	held := p.paths[name] || p.syncedFolders[path.Dir(name)]
	for ; len(name) > 1; name = path.Dir(name) {
		held = held || p.trees[name]
	}
	return held
}

// loseNames goes from the newest change to the oldest, so each is undone among the names that it left.
func (p *powerCut) loseNames(changes []change) {
	pinned := pins{map[string]bool{}, map[string]bool{}, map[string]bool{}}
	if !p.total {
		// Half of the time that moment is the last, since lost data shows only in a file whose name is there.
		if p.random.IntN(2) == 0 {
			return
		}
		changes = changes[p.random.IntN(len(changes)+1):]
	}
	for _, c := range slices.Backward(changes) {
		switch {
		case c.Kind == wire.ChangeWrite || c.Kind == wire.ChangeResize:
		case c.isSync():
			pinned.add(c.path)
			pinned.add(c.other)
			pinned.syncedFolders[c.path] = true
		case pinned.hold(c.path) || pinned.hold(c.other) || !p.undo(c):
			pinned.add(c.path)
			pinned.add(c.other)
			pinned.trees[c.path], pinned.trees[c.other] = true, true
		}
	}
	slices.Reverse(p.lost)
}

// undo reports false if it cannot, because a change that the journal missed is in the way.
func (p *powerCut) undo(c change) bool {
	name, kept := p.Root+c.path, filepath.Join(p.Dir, strconv.FormatInt(c.at, 10))
	var what string
	var err error
	switch {
	case c.Kind == wire.ChangeCreate:
		what, err = "the creation of "+p.shown(c.path), os.Remove(name)
	case c.Kind == wire.ChangeRemove && c.OldSize == 1:
		what, err = "the removal of "+p.shown(c.path), os.Mkdir(name, 0o700)
	case c.Kind == wire.ChangeRemove:
		what, err = "the removal of "+p.shown(c.path), os.Link(kept, name)
	default:
		what, err = fmt.Sprintf("the rename of %s to %s", p.shown(c.other), p.shown(c.path)), os.Rename(name, p.Root+c.other)
		if err == nil {
			_ = os.Link(kept, name) // there is none if the rename replaced nothing
		}
	}
	if err == nil {
		p.lost = append(p.lost, what)
	}
	return err == nil
}
