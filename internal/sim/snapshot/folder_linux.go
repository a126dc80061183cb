package snapshot

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"time"
)

// A Folder is a saved tree of files.
type Folder struct {
	root, stash string
	// entries has each folder before what is in it.
	entries []*entry
	byPath  map[string]*entry
	// contents is by inode, since a file may have several names, or none.
	contents map[uint64]*Content
}

type entry struct {
	path string
	info fs.FileInfo
	// target is that of a symbolic link.
	target string
}

func inode(info fs.FileInfo) uint64 { return info.Sys().(*syscall.Stat_t).Ino }

// SaveFolder saves the tree at root. Stash is a path on the same file system, at which it makes a folder of links
// to the files. Removed has paths that lead to files which processes have open, but which have lost their names.
func SaveFolder(root, stash string, removed []string) (_ *Folder, err error) {
	f := &Folder{root: root, stash: stash, byPath: map[string]*entry{}, contents: map[uint64]*Content{}}
	if err = os.Mkdir(stash, 0o700); err == nil {
		err = filepath.Walk(root, f.add)
	}
	for _, path := range removed {
		err = errors.Join(err, f.addRemoved(path))
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

func (f *Folder) stashed(info fs.FileInfo) string {
	return filepath.Join(f.stash, strconv.FormatUint(inode(info), 10))
}

func (f *Folder) add(path string, info fs.FileInfo, err error) error {
	if err != nil {
		return err
	}
	e := &entry{path: path, info: info}
	f.entries, f.byPath[path] = append(f.entries, e), e
	switch {
	case info.IsDir(), f.contents[inode(info)] != nil:
	case info.Mode().IsRegular():
		err = errors.Join(os.Link(path, f.stashed(info)), f.addContent(path, info))
	default:
		e.target, err = os.Readlink(path)
	}
	return err
}

func (f *Folder) addRemoved(path string) error {
	info, err := os.Stat(path)
	if err != nil || info.IsDir() || f.contents[inode(info)] != nil {
		return err
	}
	return f.addContent(path, info)
}

func (f *Folder) addContent(path string, info fs.FileInfo) error {
	// A program may have made its file read-only.
	if err := os.Chmod(path, info.Mode()|0o600); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	content, err := SaveContent(file, 0)
	if err != nil {
		return errors.Join(err, file.Close())
	}
	f.contents[inode(info)] = content
	return file.Chmod(info.Mode())
}

// Restore makes the tree what it was, with its modes and times. A folder that was removed gets a new inode.
func (f *Folder) Restore() error {
	present := map[*entry]bool{}
	err := filepath.Walk(f.root, func(path string, info fs.FileInfo, err error) error {
		if e := f.byPath[path]; err != nil || e != nil && os.SameFile(e.info, info) && e.info.Mode().Type() == info.Mode().Type() {
			present[e] = true
			return err
		}
		if err := os.RemoveAll(path); err != nil || !info.IsDir() {
			return err
		}
		return filepath.SkipDir
	})
	for _, e := range f.entries {
		if err == nil && !present[e] {
			err = f.recreate(e)
		}
	}
	for _, content := range f.contents {
		err = errors.Join(err, content.Restore())
	}
	for _, e := range slices.Backward(f.entries) {
		if e.target == "" {
			accessed := time.Unix(e.info.Sys().(*syscall.Stat_t).Atim.Unix())
			err = errors.Join(err, os.Chmod(e.path, e.info.Mode()), os.Chtimes(e.path, accessed, e.info.ModTime()))
		}
	}
	return err
}

func (f *Folder) recreate(e *entry) error {
	switch {
	case e.info.IsDir():
		return os.Mkdir(e.path, 0o700)
	case e.target != "":
		return os.Symlink(e.target, e.path)
	}
	return os.Link(f.stashed(e.info), e.path)
}

// Close removes the stash.
func (f *Folder) Close() (err error) {
	for _, content := range f.contents {
		err = errors.Join(err, content.file.Close())
	}
	return errors.Join(err, os.RemoveAll(f.stash))
}
