package sim

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"go/version"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"conan.example/conan/internal/cache"
)

// Tag is the build tag of simulated programs. Code under it may call runtime.ConanYield.
const Tag = "conansim"

// The overlay is tested on these releases of Go. A newer one is used if the overlay fits it and compiles.
const oldestGo, newestGo = "go1.26", "go1.27"

var (
	// guest has the files that are added to the standard library, each in its package's folder.
	//go:embed _guest
	guest embed.FS
	//go:embed wire/board.go
	boardSource string
	//go:embed wire/disk.go
	diskSource string
)

// A Build is what the go command needs to build simulated programs. It needs no linker flags.
type Build struct {
	// Go is the go command to run. It may not be the one on PATH.
	Go string
	// Env is added to the go command's environment, last.
	Env []string
	// Tags are added to the program's own.
	Tags []string
	// Overlay has entries for the "Replace" object of an -overlay file. All of them are under GOROOT.
	Overlay map[string]string
	// OverlayFile is an -overlay file with only those entries.
	OverlayFile string
	// ID changes whenever the toolchain or the overlay does, and is the same on every machine.
	ID string
}

// Flags returns the flags of go build for a program that has no overlay or tags of its own.
func (b *Build) Flags() []string {
	return []string{"-overlay=" + b.OverlayFile, "-tags=" + strings.Join(b.Tags, ",")}
}

// An UnsupportedError says that this platform or this Go cannot be simulated. The live engine still works.
type UnsupportedError struct{ Reason string }

func (e *UnsupportedError) Error() string { return "cannot simulate: " + e.Reason }

func checkPlatform(goos, goarch string) error {
	if goos != "linux" || goarch != "amd64" {
		return &UnsupportedError{fmt.Sprintf("the simulation needs linux/amd64, and this is %s/%s", goos, goarch)}
	}
	return nil
}

type toolchain struct{ GOROOT, GOVERSION, GOOS, GOARCH, GOMODCACHE string }

// Prepare returns the Build for the toolchain that the go command picks in dir, with env added to its environment.
func Prepare(ctx context.Context, dir string, env []string) (*Build, error) {
	if err := checkPlatform(runtime.GOOS, runtime.GOARCH); err != nil {
		return nil, err
	}
	output, err := runGo(ctx, "go", dir, env, "env", "-json", "GOROOT", "GOVERSION", "GOOS", "GOARCH", "GOMODCACHE")
	var t toolchain
	if err == nil {
		err = json.Unmarshal(output, &t)
	}
	if err != nil {
		return nil, fmt.Errorf("finding the Go toolchain: %w", err)
	}
	if err := checkPlatform(t.GOOS, t.GOARCH); err != nil {
		return nil, err
	}
	release, _, _ := strings.Cut(t.GOVERSION, " ")
	release = version.Lang(release)
	if release != "" && version.Compare(release, oldestGo) < 0 {
		return nil, &UnsupportedError{fmt.Sprintf("the simulation needs %s or later, and this is %s", oldestGo, t.GOVERSION)}
	}
	files, err := t.overlaidFiles()
	if err != nil {
		return nil, err
	}
	build, err := t.store(ctx, files)
	if err != nil {
		return nil, fmt.Errorf("writing the simulation's overlay: %w", err)
	}
	if release == "" || version.Compare(release, newestGo) > 0 {
		if _, err := runGo(ctx, build.Go, dir, slices.Concat(env, build.Env), slices.Concat([]string{"build"}, build.Flags(), []string{"net"})...); err != nil {
			return nil, cmp.Or(ctx.Err(), t.changed("the overlay does not compile: "+err.Error()))
		}
	}
	return build, nil
}

func (t toolchain) changed(how string) error {
	return &UnsupportedError{fmt.Sprintf("the runtime of %s has changed from what Conan knows (%s)", t.GOVERSION, how)}
}

// overlaidFiles returns the text of every edited or added file, by its path under GOROOT/src.
func (t toolchain) overlaidFiles() (map[string]string, error) {
	files := map[string]string{
		"syscall/sim_wire_board.go": strings.Replace(boardSource, "package wire", "package syscall", 1),
		"syscall/sim_wire_disk.go":  strings.Replace(diskSource, "package wire", "package syscall", 1),
	}
	for _, e := range edits {
		if _, read := files[e.file]; !read {
			source, err := os.ReadFile(filepath.Join(t.GOROOT, "src", e.file))
			if errors.Is(err, fs.ErrNotExist) {
				return nil, t.changed(e.file + " is missing")
			} else if err != nil {
				return nil, fmt.Errorf("reading Go's standard library: %w", err)
			}
			files[e.file] = string(source)
		}
		var ok bool
		if files[e.file], ok = e.apply(files[e.file]); !ok {
			return nil, t.changed(fmt.Sprintf("%s does not have %q exactly once", e.file, strings.TrimSpace(e.anchor)))
		}
	}
	return files, fs.WalkDir(guest, "_guest", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		source, err := guest.ReadFile(path)
		files[strings.TrimPrefix(path, "_guest/")] = string(source)
		return err
	})
}

// store puts the files in Conan's cache, under a name that follows from their content.
func (t toolchain) store(ctx context.Context, files map[string]string) (*Build, error) {
	root, err := t.overlayableRoot(ctx)
	if err != nil {
		return nil, err
	}
	shelf, err := cache.Dir("sim")
	if err != nil {
		return nil, err
	}
	build := &Build{
		Go: filepath.Join(root, "bin", "go"), Env: []string{"GOROOT=" + root, "GOTOOLCHAIN=local"},
		// The C library's resolver and user database would go around the simulation.
		Tags:    []string{Tag, "netgo", "osusergo"},
		Overlay: map[string]string{}, ID: cache.Key(t.GOVERSION, files),
	}
	name := cache.Key(build.ID, root, shelf)
	build.OverlayFile = filepath.Join(shelf, name, "overlay.json")
	for path := range files {
		build.Overlay[filepath.Join(root, "src", path)] = filepath.Join(shelf, name, path)
	}
	index, err := json.Marshal(map[string]any{"Replace": build.Overlay})
	if err != nil {
		return nil, err
	}
	stored := maps.Clone(files)
	stored[filepath.Base(build.OverlayFile)] = string(index)
	_, err = cache.Fill(ctx, "sim", name, nil, func(draft string) error { return writeFiles(draft, stored) })
	return build, err
}

// overlayableRoot returns GOROOT, or a link to it if it is in the module cache, where the go command allows no overlay.
func (t toolchain) overlayableRoot(ctx context.Context) (string, error) {
	if inside, err := filepath.Rel(t.GOMODCACHE, t.GOROOT); err != nil || !filepath.IsLocal(inside) {
		return t.GOROOT, nil
	}
	dir, err := cache.Fill(ctx, "sim", "toolchain-"+cache.Key(t.GOROOT), nil, func(draft string) error {
		return os.Symlink(t.GOROOT, filepath.Join(draft, "go"))
	})
	return filepath.Join(dir, "go"), err
}

func writeFiles(dir string, files map[string]string) (err error) {
	for path, text := range files {
		err = errors.Join(err, cache.WriteFile(filepath.Join(dir, path), []byte(text)))
	}
	return err
}

func runGo(ctx context.Context, command, dir string, env []string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, command, args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), env...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err != nil && stderr.Len() > 0 {
		err = errors.New(strings.TrimSpace(stderr.String()))
	}
	return output, err
}
