package discover

import (
	"crypto/sha256"
	"fmt"
	"path"
	"path/filepath"
	"strings"

	"conan.example/conan/internal/artifact"
	"conan.example/conan/internal/suggest"
	"conan.example/conan/internal/yamlfile"
)

const formatVersion = 1

// An entry is a point as the file holds it.
type entry struct {
	artifact.Point
	Disabled bool `yaml:"disabled"`
	comments []string
}

type contents struct {
	Version int     `yaml:"version"`
	Points  []entry `yaml:"points"`
	// Proposed holds the fingerprint of each point as Conan wrote it, by id.
	Proposed map[string]string `yaml:"proposed"`
}

// ReadPoints reads a points file, leaving out the points that the user disabled.
// A point that a user added needs only a file and a line, so its Function and Source may be empty.
func ReadPoints(path string) ([]artifact.Point, error) {
	file, _, err := readContents(path)
	return enabled(file.Points), err
}

func enabled(entries []entry) []artifact.Point {
	points := []artifact.Point{}
	for _, e := range entries {
		if !e.Disabled {
			points = append(points, e.Point)
		}
	}
	return points
}

func readContents(path string) (contents, *yamlfile.Document, error) {
	var file contents
	doc, err := yamlfile.Read(path, &file)
	if err != nil {
		return contents{}, nil, err
	}
	if err := doc.CheckVersion(file.Version, formatVersion); err != nil {
		return contents{}, nil, err
	}
	ids := map[string]string{}
	for i := range file.Points {
		at, point := fmt.Sprintf("points.%d", i), &file.Points[i].Point
		if err := complete(point, doc, at); err != nil {
			return contents{}, nil, err
		}
		if other, taken := ids[point.ID]; taken {
			return contents{}, nil, doc.Errorf(at+".id", "the point at line %d has the id %q too; remove one of them, or give it another id", doc.Line(other), point.ID)
		}
		ids[point.ID] = at
	}
	return file, doc, nil
}

// complete checks the point that stands at a path in doc, and fills in what a user may leave out.
func complete(point *artifact.Point, doc *yamlfile.Document, at string) error {
	point.File = path.Clean(strings.ReplaceAll(strings.TrimSpace(point.File), `\`, "/"))
	point.Function, point.Source = strings.TrimSpace(point.Function), strings.TrimSpace(point.Source)
	switch {
	case point.File == ".":
		return doc.Errorf(at, "a point needs a file")
	case !filepath.IsLocal(point.File):
		return doc.Errorf(at+".file", "%s is outside the searched folder; give a path inside it, or a module's path and the path inside that", point.File)
	case point.Line < 1:
		return doc.Errorf(at+".line", "a point needs a line, counted from 1")
	case point.Weight < 0:
		return doc.Errorf(at+".weight", "a weight cannot be negative; to leave the point out, add \"disabled: true\"")
	}
	if point.Category == "" {
		point.Category = artifact.Property
	}
	category, err := suggest.Choose("category", string(point.Category), []string{string(artifact.Property), string(artifact.Error)})
	if err != nil {
		return doc.Errorf(at+".category", "%w", err)
	}
	point.Category = artifact.Category(category)
	if !doc.Has(at + ".weight") {
		point.Weight = 1
	}
	if point.ID == "" {
		point.ID = fmt.Sprintf("u%.5x", sha256.Sum256(fmt.Appendf(nil, "%s:%d", point.File, point.Line)))
	}
	if point.Proposer == "" {
		point.Proposer = "user"
	}
	return nil
}
