package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"conan.example/conan/discover"
	"conan.example/conan/internal/artifact"
	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/syntax"
)

// statements returns a point of weight 1 for each place in the labelled files, under dir, where one can stand.
func (l *labelSet) statements(dir string) ([]artifact.Point, error) {
	var points []artifact.Point
	for _, name := range l.Files {
		text, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			return nil, err
		}
		file, err := syntax.Parse(name, text)
		if err != nil {
			return nil, err
		}
		for _, function := range file.Functions {
			for _, statement := range function.Statements {
				if statement.Site {
					points = append(points, artifact.Point{
						File: name, Line: statement.Line, Function: function.Name, Source: function.Source(statement.Line),
						Category: artifact.Property, Weight: 1, Proposer: "random",
					})
				}
			}
		}
	}
	return points, nil
}

// sample draws the same statements on every run.
func sample(statements []artifact.Point, count int) []artifact.Point {
	drawn := slices.Clone(statements)
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(drawn), func(a, b int) { drawn[a], drawn[b] = drawn[b], drawn[a] })
	return drawn[:min(count, len(drawn))]
}

// writeForCampaign saves the points that lie in the labelled files, named as in a program that imports the library.
// Each gets its statement's text, by which it is found again in a copy with a seeded bug.
func (l *labelSet) writeForCampaign(path string, points, statements []artifact.Point) error {
	if _, err := os.Lstat(path); err == nil {
		return exit.Inputf("%s is there already", path)
	}
	var result discover.Result
	for _, point := range points {
		at := slices.IndexFunc(statements, func(s artifact.Point) bool { return s.File == l.inside(point.File) && s.Line == point.Line })
		if at >= 0 {
			found := statements[at]
			point.ID, point.File, point.Function, point.Source = fmt.Sprint("s", at), l.Module+"/"+found.File, found.Function, found.Source
			result.Points = append(result.Points, point)
		}
	}
	_, err := discover.SavePoints(path, result)
	return err
}
