package artifact

import (
	"debug/buildinfo"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"

	"conan.example/conan/internal/cache"
	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/hookrule"
)

const (
	manifestName    = "build.json"
	manifestVersion = 1
	// DiffName is the file beside the manifest that shows what instrumenting changed.
	DiffName = "instrument.diff"
)

// A Build is an instrumented program.
type Build struct {
	Version int `json:"version"`
	// Dir holds the binary, the diff and this manifest.
	Dir    string `json:"-"`
	Binary string `json:"binary"`
	// Points are numbered by their place here.
	Points []Point `json:"points"`
	// Markers are the names of the source's gofail comments, or else of the functions that have points. They are numbered after the points.
	Markers []string `json:"markers"`
	// FunctionMarkers is how many of the last markers Conan put at the starts of functions.
	FunctionMarkers int `json:"function_markers,omitempty"`
	// Library is the consensus library that was hooked, with its version. It is empty if none was.
	Library string `json:"library"`
	// Messages are numbered by their place here.
	Messages []Message `json:"messages"`
	// HookLines is the most lines added to any one function that a hook rule names.
	HookLines int    `json:"hook_lines"`
	GoVersion string `json:"go_version"`
	// Modules says where the source of a Go program lies on this machine. The standard library comes last.
	Modules []SourceModule `json:"-"`
}

// FunctionAt names the function of the point with that number, or the one that the marker with that number begins.
// It returns "" for any other marker.
func (b *Build) FunctionAt(number int) string {
	if marker := number - len(b.Points); marker >= len(b.Markers) {
		return ""
	} else if marker >= 0 {
		name := b.Markers[marker]
		number = slices.IndexFunc(b.Points, func(p Point) bool { return p.Function == name })
		if number < 0 && marker >= len(b.Markers)-b.FunctionMarkers {
			return name
		} else if number < 0 {
			return ""
		}
	}
	return b.Points[number].File + ":" + b.Points[number].Function
}

// A SourceModule is the folder of one Go module.
type SourceModule struct {
	// Prefix begins the names of its files in the binary, and is empty for the standard library.
	Prefix, Dir string
}

// A Message is a type of message that a library sends over the network.
type Message struct {
	Name string `json:"name"`
	// Duplicable says that the protocol must tolerate the message twice.
	Duplicable bool `json:"duplicable"`
	HasTerm    bool `json:"has_term"`
}

// NoteRule records that a declarative rule has been applied, with at most so many lines at one place.
func (b *Build) NoteRule(rule *hookrule.Rule, lines int) {
	b.Library, b.HookLines = rule.Name, lines
	for _, message := range rule.Messages {
		b.Messages = append(b.Messages, Message{Name: message.Is.Name, Duplicable: message.Is.Duplicable, HasTerm: message.Is.Term})
	}
}

// WriteManifest makes dir a folder that Open reads.
func (b *Build) WriteManifest(dir string) error {
	b.Version = manifestVersion
	manifest, err := json.MarshalIndent(b, "", "  ")
	if err != nil {
		return err
	}
	return cache.WriteFile(filepath.Join(dir, manifestName), manifest)
}

// Open reads the build in a folder that Compile made, or in a copy of one.
func Open(dir string) (*Build, error) {
	path := filepath.Join(dir, manifestName)
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, exit.Inputf("%s is not the output of \"conan instrument\": %w", dir, err)
	}
	build := &Build{Dir: dir}
	if err := json.Unmarshal(data, build); err != nil {
		return nil, exit.Inputf("%s: %w", path, err)
	}
	if build.Version != manifestVersion {
		return nil, exit.Inputf("%s: this Conan reads format version %d, not %d", path, manifestVersion, build.Version)
	}
	if build.Binary != "" {
		build.Binary = filepath.Join(dir, build.Binary)
	}
	return build, nil
}

// CopyTo copies a build out of the cache.
func (b *Build) CopyTo(dir string) (*Build, error) {
	if err := os.CopyFS(dir, os.DirFS(b.Dir)); err != nil {
		return nil, exit.Inputf("copying the build to %s: %w", dir, err)
	}
	return Open(dir)
}

// HasRaceDetector reports whether the binary was compiled with Go's race detector. It asks the binary
// itself, since GOFLAGS or the user's own build command can turn that on as well as Options.Race.
func (b *Build) HasRaceDetector() bool {
	info, err := buildinfo.ReadFile(b.Binary)
	return err == nil && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}
