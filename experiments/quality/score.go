package main

import (
	"encoding/json"
	"os"
	"slices"
	"strings"

	"conan.example/conan/discover"
	"conan.example/conan/internal/artifact"
	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/yamlfile"
)

type label struct {
	File     string            `yaml:"file"`
	Line     int               `yaml:"line"`
	Function string            `yaml:"function"`
	Category artifact.Category `yaml:"category"`
}

type labelSet struct {
	Version       int    `yaml:"version"`
	Module        string `yaml:"module"`
	ModuleVersion string `yaml:"module_version"`
	// A library that is no Go module has these in their place.
	Repository string `yaml:"repository"`
	Commit     string `yaml:"commit"`

	Files  []string        `yaml:"files"`
	Points []label         `yaml:"points"`
	asked  []discover.Span // nil means everything
}

func readLabels(path string) (*labelSet, error) {
	labels := &labelSet{}
	doc, err := yamlfile.Read(path, labels)
	if err != nil {
		return nil, err
	}
	return labels, doc.CheckVersion(labels.Version, 1)
}

func (l *labelSet) keepAsked(path string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return exit.Inputf("%w", err)
	}
	var run struct {
		Asked []discover.Span `json:"asked"`
	}
	if err := json.Unmarshal(text, &run); err != nil {
		return exit.Inputf("reading %s: %w", path, err)
	}
	if l.asked = run.Asked; l.asked == nil {
		return exit.Inputf("%s has no \"asked\" list; give the output of conan discover --llm --json", path)
	}
	return nil
}

// inside gives a file the labels' name for it, whether the library was searched itself or as a dependency.
func (l *labelSet) inside(file string) string { return strings.TrimPrefix(file, l.Module+"/") }

func (l *labelSet) covers(file string, line int) bool {
	return slices.Contains(l.Files, file) && (l.asked == nil || slices.ContainsFunc(l.asked, func(s discover.Span) bool {
		return l.inside(s.File) == file && s.Line <= line && line <= s.EndLine
	}))
}

type score struct {
	matched, sameCategory int
	missed                []label
	extra                 []artifact.Point
}

// score matches a point to a label on exactly its line. Points in files that were not labelled do not count.
func (l *labelSet) score(points []artifact.Point) score {
	s := score{missed: slices.DeleteFunc(slices.Clone(l.Points), func(p label) bool { return !l.covers(p.File, p.Line) })}
	for _, point := range points {
		if point.File = l.inside(point.File); !l.covers(point.File, point.Line) {
			continue
		}
		at := slices.IndexFunc(s.missed, func(p label) bool { return p.File == point.File && p.Line == point.Line })
		if at < 0 {
			s.extra = append(s.extra, point)
			continue
		}
		s.matched++
		if s.missed[at].Category == point.Category {
			s.sameCategory++
		}
		s.missed = slices.Delete(s.missed, at, at+1)
	}
	return s
}

func (s score) precision() float64 {
	return float64(s.matched) / float64(max(1, s.matched+len(s.extra)))
}
func (s score) recall() float64 { return float64(s.matched) / float64(max(1, s.matched+len(s.missed))) }
