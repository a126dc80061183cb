package analyze

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"conan.example/conan/internal/results"
)

// BenchmarkMillionRounds analyses 100 campaigns of 10,000 rounds, with 200 rows of hits in each round.
func BenchmarkMillionRounds(b *testing.B) {
	root, shared := b.TempDir(), b.TempDir()
	random := rand.New(rand.NewPCG(1, 1))
	points, rounds := make([]results.Point, 200), make([]results.Round, 10_000)
	var hits []results.Hit
	for i := range int64(len(rounds) * len(points)) {
		hits = append(hits, results.Hit{Round: i/int64(len(points)) + 1, Point: i % int64(len(points)), Count: 1 + random.Int64N(500)})
	}
	must(b, results.Hits.Write(shared, hits))
	for n := range 100 {
		id := fmt.Sprint(n)
		dir := madeUp{Campaign: results.Campaign{ID: id, Strategy: []string{"conan", "jepsen"}[n%2]}}.save(b, root)
		for i := range points {
			points[i] = results.Point{Campaign: id, Point: int64(i)}
		}
		for i := range rounds {
			rounds[i] = results.Round{Campaign: id, Round: int64(i + 1), Fitness: random.Float64(), Sequence: fmt.Sprintf("%0150d", random.Int())}
		}
		path := filepath.Join(dir, results.Hits.File())
		must(b, errors.Join(results.Points.Write(dir, points), results.Rounds.Write(dir, rounds),
			os.Remove(path), os.Link(filepath.Join(shared, results.Hits.File()), path)))
	}
	for b.Loop() {
		_, err := Run(b.Context(), []string{root}, b.TempDir())
		must(b, err)
	}
}
