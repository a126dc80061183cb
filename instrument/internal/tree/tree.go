// Package tree lists, fingerprints and copies a folder of source, and fetches published source with
// cargo or mvn. It never writes in the folder that it lists, and imports only the helpers under internal.
package tree

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"conan.example/conan/internal/exit"
)

// A Tree is the part of a folder that a build may read.
type Tree struct {
	// Dir is absolute, and has no links in it.
	Dir string
	// Without lists the folders in it that were left out, by their absolute paths.
	Without []string
	entries []entry
}

type entry struct {
	name string
	mode fs.FileMode
	link string
}

var (
	// A folder that holds one of these was written by Cargo, CMake or Conan.
	outputMarks = []string{"CACHEDIR.TAG", "CMakeCache.txt", "campaigns.parquet", "journal.jsonl", "instrument.diff"}
	// An object file in the copy could pass for newer than its source, and CMake's cache names the checkout.
	leftOut = []string{".git", ".hg", "conan-out", "conan.yaml", "points.yaml", "CMakeCache.txt", "*.o", "*.class"}
)

const maxLinkDepth = 8

// List reads dir, without build output and the folders named.
func List(ctx context.Context, dir string, without []string) (*Tree, error) {
	t := &Tree{Dir: dir}
	return t, t.list(ctx, dir, "", without, 0)
}

// list adds what is in dir, under a name in the tree. Depth counts the links that were followed to get there.
func (t *Tree) list(ctx context.Context, dir, under string, without []string, depth int) error {
	return filepath.WalkDir(dir, func(path string, found fs.DirEntry, err error) error {
		if err != nil || (path == dir && depth == 0) {
			return err
		}
		unwanted := slices.ContainsFunc(leftOut, func(pattern string) bool { ok, _ := filepath.Match(pattern, found.Name()); return ok })
		if found.IsDir() && (unwanted || slices.Contains(without, path) || isOutput(path)) {
			t.Without = append(t.Without, path)
			return filepath.SkipDir
		}
		info, err := found.Info()
		if err != nil || unwanted {
			return err
		}
		e := entry{name: filepath.ToSlash(filepath.Join(".", under, path[len(dir):])), mode: info.Mode()}
		if found.Type() == fs.ModeSymlink {
			target, err := filepath.EvalSymlinks(path)
			switch {
			case err != nil:
				return nil // a link to nothing
			case within(t.Dir, target):
				e.link, _ = filepath.Rel(filepath.Dir(filepath.Join(t.Dir, e.name)), target)
			case depth == maxLinkDepth || within(target, t.Dir):
				return exit.Inputf("the link %s leads back to itself, so the source cannot be copied", path)
			default:
				// What lies outside is copied too, or the build could write to it, and a change to it would go unseen.
				return t.list(ctx, target, e.name, without, depth+1)
			}
		}
		if found.IsDir() || found.Type().IsRegular() || e.link != "" {
			t.entries = append(t.entries, e)
		}
		return ctx.Err()
	})
}

func isOutput(dir string) bool {
	return slices.ContainsFunc(outputMarks, func(mark string) bool {
		_, err := os.Stat(filepath.Join(dir, mark))
		return err == nil
	})
}

func within(dir, path string) bool {
	inside, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(inside)
}

// Files returns the regular files' names, with forward slashes.
func (t *Tree) Files() (names []string) {
	for _, e := range t.entries {
		if e.mode.IsRegular() {
			names = append(names, e.name)
		}
	}
	return names
}

// Fingerprint depends on the files' names and content, and not on where the tree lies.
func (t *Tree) Fingerprint() ([]byte, error) {
	hash := sha256.New()
	for _, e := range t.entries {
		var size int64
		if e.mode.IsRegular() {
			var err error
			if size, err = t.read(e, hash); err != nil {
				return nil, err
			}
		}
		fmt.Fprintf(hash, "\n%d %q %q %t\n", size, e.name, e.link, e.mode&0o100 != 0)
	}
	return hash.Sum(nil), nil
}

func (t *Tree) read(e entry, to io.Writer) (int64, error) {
	file, err := os.Open(filepath.Join(t.Dir, e.name))
	if err != nil {
		return 0, err
	}
	defer file.Close()
	return io.Copy(to, file)
}

// CopyTo makes dir a copy that can be written. Its files all have one age, so that make neither
// regenerates what the checkout holds, nor takes them for older than the output of an earlier build.
func (t *Tree) CopyTo(dir string) error {
	now, err := time.Now(), os.MkdirAll(dir, 0o755)
	for _, e := range t.entries {
		switch path := filepath.Join(dir, e.name); {
		case err != nil:
			return err
		case e.mode.IsDir():
			err = os.Mkdir(path, 0o755)
		case e.link != "":
			err = os.Symlink(e.link, path)
		default:
			var file *os.File
			if file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, e.mode.Perm()|0o600); err == nil {
				_, err = t.read(e, file)
				err = errors.Join(err, file.Close(), os.Chtimes(path, now, now))
			}
		}
	}
	return err
}
