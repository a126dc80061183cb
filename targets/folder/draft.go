package folder

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"conan.example/conan/instrument"
	"conan.example/conan/internal/exit"
	"conan.example/conan/targets/internal/config"
	"conan.example/conan/targets/internal/etcd"
	"conan.example/conan/targets/internal/rqlite"
)

// A Draft is a conan.yaml that has been written for its user to finish.
type Draft struct {
	File string `json:"file"`
	// Main is the main package's folder, or empty if there is none.
	Main       string   `json:"main"`
	OtherMains []string `json:"other_mains"`
	// Library is the Raft library that Main uses, or empty if it uses none that Conan hooks.
	Library string `json:"library"`
	// Complete says that Conan knows the system, and guessed nothing.
	Complete bool `json:"complete"`
}

// Schema returns the JSON Schema of a conan.yaml.
func Schema() map[string]any { return config.Schema() }

//go:embed draft.yaml.tmpl
var draftSource string

var draftTemplate = template.Must(template.New("draft").Delims("<<", ">>").Funcs(template.FuncMap{
	"quote": strconv.Quote,
	"join":  func(words []string) string { return strings.Join(strings.Fields(strings.Join(words, ", ")), " ") },
}).Parse(draftSource))

// Init writes a conan.yaml for the source in dir: at path, or else in dir. It overwrites nothing.
func Init(ctx context.Context, dir, path string) (*Draft, error) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, exit.Inputf("%s is not a folder; give the one that holds the system's source", dir)
	}
	if etcd.Checkout(dir) != nil {
		return nil, exit.Inputf("%s holds etcd, which needs no %s: run \"conan campaign %s\"", dir, config.FileName, dir)
	}
	if path == "" {
		path = filepath.Join(dir, config.FileName)
	}
	if exists(path) {
		return nil, exit.Inputf("%s exists; edit it, or give another file with --out", path)
	}
	draft := &Draft{File: path, OtherMains: []string{}}
	text, err := draft.compose(ctx, dir)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, text, 0o644)); err != nil {
		return nil, exit.Inputf("%w", err)
	}
	return draft, nil
}

func (d *Draft) compose(ctx context.Context, dir string) ([]byte, error) {
	source, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	home, err := filepath.Abs(filepath.Dir(d.File))
	if err != nil {
		return nil, err
	}
	fromFile, err := filepath.Rel(home, source)
	if err != nil {
		return nil, err
	}
	if err := d.findMain(ctx, source); err != nil {
		return nil, err
	}
	if known := rqlite.File(source); known != nil {
		d.Complete = true
		return bytes.Replace(known, []byte("build: {"), fmt.Appendf(nil, "build: {dir: %q, ", fromFile), 1), nil
	}
	fields := struct {
		*Draft
		Name, Dir string
		Flags     []string
	}{Draft: d, Name: strings.TrimLeft(filepath.Base(source), "./")}
	if fromFile != "." {
		fields.Dir = fromFile
	}
	if d.Main != "" {
		fields.Flags = flagsIn(filepath.Join(source, d.Main))
	}
	var text bytes.Buffer
	err = draftTemplate.Execute(&text, fields)
	return text.Bytes(), err
}

// findMain picks the program with the most dependencies among those on a Raft library: a server
// has more than the tools beside it.
func (d *Draft) findMain(ctx context.Context, dir string) error {
	if !inGoModule(dir) {
		return nil
	}
	var problems bytes.Buffer
	cmd := exec.CommandContext(ctx, "go", "list", "-e", "-mod=readonly", "-buildvcs=false", "-json=Name,Dir,Deps", "./...")
	cmd.Dir, cmd.Stderr = dir, &problems
	output, err := cmd.Output()
	if err != nil {
		return fmt.Errorf("listing the Go packages in %s: %w\n%s", dir, err, &problems)
	}
	best := -1
	for packages := json.NewDecoder(bytes.NewReader(output)); packages.More(); {
		var pkg struct {
			Name, Dir string
			Deps      []string
		}
		if err := packages.Decode(&pkg); err != nil {
			return fmt.Errorf("reading the output of go list: %w", err)
		}
		main, err := filepath.Rel(dir, pkg.Dir)
		if err != nil || pkg.Name != "main" {
			continue
		}
		d.OtherMains = append(d.OtherMains, main)
		library := instrument.HookedLibrary(pkg.Deps)
		if hooked, had := library != "", d.Library != ""; hooked && !had || hooked == had && len(pkg.Deps) > best {
			d.Main, d.Library, best = main, library, len(pkg.Deps)
		}
	}
	d.OtherMains = slices.DeleteFunc(d.OtherMains, func(main string) bool { return main == d.Main })
	return nil
}

func inGoModule(dir string) bool {
	if exists(filepath.Join(dir, "go.mod")) || exists(filepath.Join(dir, "go.work")) {
		return true
	}
	return filepath.Dir(dir) != dir && inGoModule(filepath.Dir(dir))
}

var flagDefinition = regexp.MustCompile(`(?i:flags?|fs|flagset|flags\(\))\.(?:String|Bool|Duration|Float64|Func|U?[Ii]nt(?:64)?)(?:Var)?P?\((?:&[\w.]+, )?"([\w.-]+)"`)

// flagsIn is a hint for the reader, so it may miss some.
func flagsIn(dir string) (flags []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if name := entry.Name(); strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") {
			source, _ := os.ReadFile(filepath.Join(dir, name))
			for _, match := range flagDefinition.FindAllSubmatch(source, -1) {
				flags = append(flags, "--"+string(match[1]))
			}
		}
	}
	return flags
}
