package plan

import (
	"cmp"
	_ "embed"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"conan.example/conan/campaign"
	"conan.example/conan/internal/results"
	"conan.example/conan/internal/suggest"
	"conan.example/conan/internal/yamlfile"
	"conan.example/conan/targets"
)

const builtInPoints = "quality/points"

//go:embed systems.yaml
var systemsFile []byte

type systemFacts struct {
	Language  string `yaml:"language"`
	Protocol  string `yaml:"protocol"`
	PaperName string `yaml:"paper_name"`
	Checkout  bool   `yaml:"checkout"`
}

var knownSystems = sync.OnceValue(func() map[string]systemFacts {
	var file struct {
		Version int                    `yaml:"version"`
		Systems map[string]systemFacts `yaml:"systems"`
	}
	if _, err := yamlfile.Decode("systems.yaml", systemsFile, &file); err != nil {
		panic(err)
	}
	return file.Systems
})

// Systems describes the systems that a plan knows by name.
func Systems() []results.System {
	var systems []results.System
	for _, name := range slices.Sorted(maps.Keys(knownSystems())) {
		facts := knownSystems()[name]
		systems = append(systems, results.System{System: name, Language: facts.Language, Protocol: facts.Protocol, PaperName: facts.PaperName})
	}
	return systems
}

// FolderName names a list's entry, which may be a path, in the results.
func FolderName(entry string) string {
	if filepath.Base(entry) == "conan.yaml" {
		entry = filepath.Dir(entry)
	}
	return strings.TrimSuffix(filepath.Base(entry), ".yaml")
}

func (p *Plan) settleTarget(target string) (string, error) {
	if name := strings.ToLower(target); knownSystems()[name].Checkout {
		return name, nil
	} else if targets.IsBuiltIn(name) {
		target = name
	} else if _, err := os.Stat(p.path(target)); err == nil && target != "" {
		target = p.need(target)
	} else {
		return "", fmt.Errorf("unknown target %q: it is no file or folder beside the plan; %s", target, suggest.Hint(target, slices.Sorted(maps.Keys(knownSystems()))))
	}
	_, err := targets.Resolve(target)
	return target, err
}

func (p *Plan) settlePoints(points string) (string, error) {
	name, unknown := suggest.Choose("points", points, append(namesIn(p.builtIn, builtInPoints), staticPoints))
	if unknown == nil {
		return name, nil
	}
	if _, err := os.Stat(p.path(points)); err != nil {
		return "", fmt.Errorf("%w; nor is it a file beside the plan", unknown)
	}
	_, err := campaign.Source{Points: p.path(points)}.BuildOptions()
	return p.need(points), err
}

// PointsFile returns what Source.Points takes. Built-in points are written to scratch.
func (p *Plan) PointsFile(points, scratch string) (string, error) {
	switch {
	case points == staticPoints:
		return "", nil
	case filepath.IsAbs(points):
		return points, nil
	}
	data, err := fs.ReadFile(p.builtIn, builtInPoints+"/"+points+".yaml")
	path := filepath.Join(scratch, points+".yaml")
	return path, cmp.Or(err, os.WriteFile(path, data, 0o600))
}

// LocalFile returns a file that the plan needs and that is in its folder or named from there, or "".
func (p *Plan) LocalFile() string {
	var needed []string
	for _, e := range p.experiments {
		needed = slices.Concat(needed, e.Targets, e.Points)
		for _, strategy := range e.Strategies {
			needed = append(needed, p.commands[strategy]...)
		}
	}
	for _, entry := range needed {
		if inside, err := filepath.Rel(p.path("."), entry); p.relative[entry] || err == nil && filepath.IsLocal(inside) {
			return entry
		}
	}
	return ""
}
