package study

import (
	"cmp"
	"slices"
	"strings"

	"conan.example/conan/internal/results"
)

// dropRepeatedPieces keeps one run of each piece of a plan, since a shard may have run twice into different
// folders. The first that finished counts, whatever it found.
func (s *Study) dropRepeatedPieces() {
	unfinished := map[bool]int{false: 1}
	inOrder := slices.SortedStableFunc(slices.Values(s.Entries), func(a, b Entry) int {
		return cmp.Or(unfinished[a.Finished]-unfinished[b.Finished], cmp.Compare(a.Started, b.Started))
	})
	seen, repeated := map[results.Campaign]bool{}, map[string]bool{}
	for _, e := range inOrder {
		piece := results.Campaign{
			Labels: e.Labels, Seed: e.Seed, Target: e.Target, Strategy: e.Strategy, Profile: e.Profile,
			PointsFrom: e.PointsFrom, Nodes: e.Nodes, ConanVersion: e.ConanVersion,
		}
		piece.Inputs = "" // an edited strategy keeps its name and seed, so its runs are not independent
		if e.Repetition > 0 && seen[piece] {
			s.Repeated, repeated[e.ID] = append(s.Repeated, e.Name()), true
		}
		seen[piece] = true
	}
	s.Entries = slices.DeleteFunc(s.Entries, func(e Entry) bool { return repeated[e.ID] })
	s.Overheads = firstTimings(s, s.Overheads, func(row results.Overhead) (string, string) { return row.Run, row.Target })
	s.Delays = firstTimings(s, s.Delays, func(row results.Delay) (string, string) { return row.Run, row.Target })
}

func firstTimings[T any](s *Study, rows []T, of func(T) (run, target string)) []T {
	pieceOf := func(row T) (piece [2]string, run string) {
		run, target := of(row)
		// The start, which has no space, follows the last one.
		if at := strings.LastIndexByte(run, ' '); at >= 0 {
			return [2]string{run[:at], target}, run
		}
		return [2]string{run, target}, run
	}
	first := map[[2]string]string{}
	for _, row := range rows {
		piece, run := pieceOf(row)
		first[piece] = min(cmp.Or(first[piece], run), run)
	}
	return slices.DeleteFunc(rows, func(row T) bool {
		piece, run := pieceOf(row)
		if run != first[piece] && !slices.Contains(s.Repeated, run) {
			s.Repeated = append(s.Repeated, run)
		}
		return run != first[piece]
	})
}
