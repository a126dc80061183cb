package folder

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"text/template"
	"time"
	"unicode"

	"github.com/kballard/go-shellquote"

	"conan.example/conan/discover"
	"conan.example/conan/internal/exit"
	"conan.example/conan/targets"
	"conan.example/conan/targets/folder/internal/flags"
	"conan.example/conan/targets/internal/config"
	"conan.example/conan/targets/internal/dcf"
	"conan.example/conan/targets/internal/etcd"
	"conan.example/conan/targets/internal/nats"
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
	// Hooks are the suggestions for a hook rule, for a Go program without a Library.
	Hooks []discover.Hook `json:"hooks"`
	// Advice says what stands in the way of a useful campaign, such as a program with no state change points.
	Advice string `json:"advice,omitempty"`
}

// Schema returns the JSON Schema of a conan.yaml.
func Schema() map[string]any { return config.Schema() }

//go:embed draft.yaml.tmpl
var draftSource string

var draftTemplate = template.Must(template.New("draft").Delims("<<", ">>").Funcs(template.FuncMap{
	"quote": strconv.Quote,
	"join":  func(words []string) string { return oneLine(strings.Join(words, ", ")) },
	"brief": brief,
}).Parse(draftSource))

// Init writes a conan.yaml for the source in dir: at path, or else in dir. It overwrites nothing.
func Init(ctx context.Context, dir, path string) (*Draft, error) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, exit.Inputf("%s is not a folder; give the one that holds the system's source", dir)
	}
	// A draft in such a checkout would take the place of Conan's own description, which is complete.
	if etcd.Checkout(dir) != nil || path == "" && (nats.Checkout(dir) != nil || dcf.IsCheckout(dir)) {
		target := dir
		if targets.IsBuiltIn(dir) {
			target = "./" + dir
		}
		return nil, exit.Inputf("Conan knows the system in %s, which needs no %s: run \"conan campaign %s\"", dir, config.FileName, shellquote.Join(target))
	}
	if path == "" {
		path = filepath.Join(dir, config.FileName)
	}
	if exists(path) {
		return nil, exit.Inputf("%s exists; edit it, or give another file with --out", path)
	}
	draft := &Draft{File: path, OtherMains: []string{}, Hooks: []discover.Hook{}}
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
	server, err := d.findServer(ctx, dir, source)
	if err != nil {
		return nil, err
	}
	if known := rqlite.File(source); known != nil {
		d.Complete = true
		return bytes.Replace(known, []byte("build: {"), fmt.Appendf(nil, "build: {dir: %q, ", fromFile), 1), nil
	}
	fields := draftFields{Draft: d, Launch: server.launch, Name: strings.TrimLeft(filepath.Base(source), "./"), Package: server.main}
	if buildIn := filepath.Join(fromFile, server.module); buildIn != "." {
		fields.Dir = buildIn
	}
	if d.Main != "" && d.Library == "" {
		found, err := discover.Static(ctx, discover.Request{Dir: filepath.Join(source, server.module), Main: "./" + filepath.ToSlash(server.main)})
		if err != nil {
			return nil, err
		}
		d.Hooks = Hooks(found)
		fields.Rule = ruleSkeleton(fields.Name, d.Hooks)
		if found.Advice != "" {
			d.Advice = "It has no state change points. " + found.Advice
		}
	}
	var text bytes.Buffer
	err = draftTemplate.Execute(&text, fields)
	return text.Bytes(), err
}

// findServer notes the Go programs in source, which the user calls dir, and returns the likeliest server.
func (d *Draft) findServer(ctx context.Context, dir, source string) (program, error) {
	none := program{launch: flags.Plan(nil)}
	if !inGoModule(source) {
		if exists(filepath.Join(source, "main.go")) {
			return none, exit.Inputf(`%s has Go code but no go.mod, which Conan needs to build it; run "go mod init NAME" and "go mod tidy" there`, dir)
		}
		return none, nil
	}
	programs, err := programsIn(ctx, source)
	if err != nil {
		return none, err
	}
	if len(programs) == 0 {
		if exists(filepath.Join(source, "go.mod")) {
			d.Advice = `This Go module has no main package. To test a library, write a small server on it, such as Conan's examples/kv, and run "conan init" on that.`
		}
		return none, nil
	}
	server := programs[0]
	d.Main, d.Library = filepath.Join(server.module, server.main), server.library
	for _, other := range programs[1:] {
		d.OtherMains = append(d.OtherMains, filepath.Join(other.module, other.main))
	}
	slices.Sort(d.OtherMains)
	return server, nil
}

// draftFields is what the template fills in.
type draftFields struct {
	*Draft
	flags.Launch
	Name string
	// Dir and Package are build.dir and build.main.
	Dir, Package string
	Rule         []string
}

// shortElection suits the live engine, where a round lasts about 20 election timeouts.
const shortElection = 100 * time.Millisecond

// Timing returns the timing section for a program whose election timeout is a flag.
func (f draftFields) Timing() string {
	if f.Stock > shortElection {
		return fmt.Sprintf("{election: %v, stock: %v}", shortElection, f.Stock)
	}
	return fmt.Sprintf("{election: %v}", shortElection)
}

// oneLine makes text from the source safe in a YAML comment.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, " "), func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }), " ")
}

// brief is oneLine, cut to fit beside an argument.
func brief(text string) string {
	const most = 100
	letters := []rune(oneLine(text))
	if len(letters) > most {
		return string(letters[:most]) + "..."
	}
	return string(letters)
}
