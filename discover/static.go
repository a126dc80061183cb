// Package discover finds the state change points in a system's source, statically or with a
// language model, and keeps them in a points file. It imports prompts and the packages under internal.
package discover

import (
	"context"
	"slices"

	"conan.example/conan/discover/internal/rules"
	"conan.example/conan/internal/artifact"
	"conan.example/conan/internal/syntax"
)

// Version changes whenever Static may give other points for the same source. It belongs in cache keys.
const Version = "4"

const staticProposer = "static"

// Static finds points without a model, by the words and structure that consensus implementations share.
// Code that does not compile is searched as far as it can be read.
func Static(ctx context.Context, request Request) (Result, error) {
	points := []artifact.Point{}
	result, err := search(ctx, request, func(file *rules.File) {
		for _, point := range staticPointsIn(file) {
			points = append(points, point.Point)
		}
	})
	if err != nil {
		return Result{}, err
	}
	slices.SortStableFunc(points, byPosition)
	result.Points = points
	if len(points) == 0 {
		result.Advice = advise(request, result)
	}
	return result, nil
}

type staticPoint struct {
	artifact.Point
	function *syntax.Function
}

func staticPointsIn(file *rules.File) []staticPoint {
	var points []staticPoint
	for _, function := range file.Functions {
		for _, match := range file.Find(function) {
			point := pointAt(file.Name, function, match.Statement)
			point.Category, point.Weight, point.Reason, point.Proposer = artifact.Property, match.Weight, match.Reason, staticProposer
			if match.Failure {
				point.Category = artifact.Error
			}
			points = append(points, staticPoint{point, function})
		}
	}
	return points
}
