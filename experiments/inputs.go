package experiments

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"conan.example/conan/campaign"
	"conan.example/conan/experiments/bugs"
	"conan.example/conan/internal/suggest"
	"conan.example/conan/internal/yamlfile"
	"conan.example/conan/targets"
	"conan.example/conan/targets/system"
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
		target = p.path(target)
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
	return p.path(points), err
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

// A subject is the system that a piece runs on.
type subject struct {
	*system.System
	// label stands for it in the results, which hold no path of this machine.
	label string
	// release marks the files of a clone's tag.
	release bool
}

// checkoutName is the name under which the user must supply the piece's source, or "".
func (c piece) checkoutName() string {
	switch {
	case c.bug != nil && c.bug.NeedsClone():
		return c.bug.System
	case knownSystems()[c.target].Checkout:
		return c.target
	}
	return ""
}

func (c piece) findSubject(ctx context.Context, checkouts map[string]string) (subject, error) {
	if c.bug == nil || !c.bug.NeedsClone() {
		return resolveSubject(ctx, cmp.Or(checkouts[c.target], c.target))
	}
	dir, err := bugs.Clones(checkouts).Release(ctx, c.target)
	if err != nil {
		return subject{}, err
	}
	found, err := targets.Resolve(dir)
	return subject{System: found, label: c.target, release: true}, err
}

func resolveSubject(ctx context.Context, target string) (subject, error) {
	found, err := targets.Resolve(target)
	if err != nil {
		return subject{}, err
	}
	if targets.IsBuiltIn(found.Target) {
		return subject{System: found, label: found.Target}, nil
	}
	gitDir := filepath.Join(found.Recipe.Dir, ".git")
	version, err := exec.CommandContext(ctx, "git", "--git-dir", gitDir, "describe", "--tags", "--always").Output()
	if err != nil || found.Recipe.Dir == "" {
		return subject{System: found, label: found.Name + " (" + folderName(found.Target) + ")"}, nil
	}
	label := found.Name + "@" + strings.TrimSpace(string(version))
	// "describe --dirty" would write the checkout's index.
	changes, err := exec.CommandContext(ctx, "git", "--no-optional-locks", "-C", found.Recipe.Dir, "status", "--porcelain", "--untracked-files=no").Output()
	if err == nil && len(changes) > 0 {
		label += "-dirty"
	}
	return subject{System: found, label: label}, nil
}
