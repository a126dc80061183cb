package experiments

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"conan.example/conan/campaign"
	"conan.example/conan/internal/suggest"
	"conan.example/conan/internal/yamlfile"
	"conan.example/conan/targets"
)

const builtInPoints = "quality/points"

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
	data, _ := embedded.ReadFile("systems.yaml")
	if _, err := yamlfile.Decode("systems.yaml", data, &file); err != nil {
		panic(err)
	}
	return file.Systems
})

// folderName names a list's entry, which may be a path, in the results.
func folderName(entry string) string {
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
	name, unknown := suggest.Choose("points", points, append(embeddedNames(builtInPoints), staticPoints))
	if unknown == nil {
		return name, nil
	}
	if _, err := os.Stat(p.path(points)); err != nil {
		return "", fmt.Errorf("%w; nor is it a file beside the plan", unknown)
	}
	_, err := campaign.Source{Points: p.path(points)}.BuildOptions()
	return p.need(points), err
}

// pointsFile returns what Source.Points takes. Built-in points are written to scratch.
func pointsFile(points, scratch string) (string, error) {
	switch {
	case points == staticPoints:
		return "", nil
	case filepath.IsAbs(points):
		return points, nil
	}
	data, err := embedded.ReadFile(builtInPoints + "/" + points + ".yaml")
	path := filepath.Join(scratch, points+".yaml")
	return path, cmp.Or(err, os.WriteFile(path, data, 0o600))
}
