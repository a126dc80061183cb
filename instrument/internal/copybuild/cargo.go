package copybuild

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"conan.example/conan/instrument/internal/insert"
	"conan.example/conan/internal/exit"
)

const (
	cargoManifest = "Cargo.toml"
	clientCrate   = "conan-client"
	// Cargo silences the lints of a published crate, but not those of a copy, which may deny warnings.
	cargoConfig = "[build]\nrustflags = [\"--cap-lints=warn\"]\n\n[patch.crates-io]\n"
)

type cargoPackage struct {
	Package struct {
		Name    string
		Edition any
	}
	Dependencies map[string]any
}

func (r *rewrite) readCrate(manifest string) (text []byte, crate cargoPackage, err error) {
	if text, err = r.read(manifest); err == nil {
		err = toml.Unmarshal(bytes.TrimPrefix(text, []byte("\uFEFF")), &crate)
	}
	if err != nil {
		err = exit.Inputf("%s: %w", r.paths[manifest], err)
	}
	return text, crate, err
}

// linkCrates lets a plain "cargo build" find the client, and take each tree that is a crate in place of the published one.
func (r *rewrite) linkCrates(trees []sourceTree) error {
	for _, name := range slices.Sorted(maps.Keys(r.changed)) {
		if path.Ext(name) == ".rs" && bytes.Contains(r.changed[name], []byte("conan_client")) {
			if err := r.addClient(name); err != nil {
				return err
			}
		}
	}
	config, usesCargo := cargoConfig, false
	for _, t := range trees {
		manifest := path.Join(t.folder(), cargoManifest)
		if r.paths[manifest] == "" {
			continue
		}
		_, crate, err := r.readCrate(manifest)
		if err != nil {
			return err
		}
		if usesCargo = true; t.Name != "" && crate.Package.Name != "" {
			config += fmt.Sprintf("%s = { path = %q }\n", crate.Package.Name, t.Name)
		}
	}
	if usesCargo {
		// Cargo reads this in every folder above the one that it runs in.
		r.changed[".cargo/config.toml"] = []byte(config)
	}
	return nil
}

// addClient makes the crate that a file belongs to depend on the client.
func (r *rewrite) addClient(file string) error {
	dir := path.Dir(file)
	for ; r.paths[path.Join(dir, cargoManifest)] == ""; dir = path.Dir(dir) {
		if dir == "." {
			return nil
		}
	}
	manifest := path.Join(dir, cargoManifest)
	text, crate, err := r.readCrate(manifest)
	if err != nil || crate.Package.Name == "" || crate.Dependencies[clientCrate] != nil {
		return err
	}
	client := strings.Repeat("../", strings.Count(manifest, "/")) + insert.ClientFolder + "/rust"
	r.changed[manifest] = fmt.Appendf(slices.Clip(text), "\n[dependencies.%s]\npath = %q\n", clientCrate, client)
	for _, root := range []string{path.Join(dir, "src/lib.rs"), path.Join(dir, "src/main.rs")} {
		if edition := crate.Package.Edition; (edition == nil || edition == "2015") && r.paths[root] != "" {
			if text, err = r.read(root); err != nil {
				return err
			}
			r.changed[root] = append(slices.Clip(text), "\nextern crate conan_client;\n"...)
		}
	}
	return nil
}

// checkCratesUsed catches a build that took a published crate, of another version, and left its copy aside.
func (j *job) checkCratesUsed(dir string) error {
	var lock struct {
		Patch struct {
			Unused []struct{ Name, Version string }
		}
	}
	if text, err := os.ReadFile(filepath.Join(dir, "Cargo.lock")); err != nil || toml.Unmarshal(text, &lock) != nil {
		return nil
	}
	for _, unused := range lock.Patch.Unused {
		if slices.ContainsFunc(j.trees, func(t sourceTree) bool { return strings.HasPrefix(t.Crate, unused.Name+"@") }) {
			return exit.Inputf("%s was built without the instrumented %s %s; its Cargo.toml and Cargo.lock must ask for that version",
				j.recipe.Name, unused.Name, unused.Version)
		}
	}
	return nil
}
