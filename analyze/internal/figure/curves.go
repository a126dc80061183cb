package figure

import (
	"cmp"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"conan.example/conan/analyze/internal/stats"
)

// Curves is a panel of values over rounds.
type Curves struct {
	Title, Y string
	Curves   []Curve
	// Top is the least that the Y axis reaches.
	Top float64
	// Limit is the most that a value can be, if it is not 0.
	Limit float64
	// LegendOnTop suits curves that leave the top left corner free, where others leave the bottom right.
	LegendOnTop bool
}

// A Curve is the mean of some runs, in its 95% confidence band. It ends with the shortest run.
type Curve struct {
	Label string
	Color int
	Runs  [][]float64 // each from round 1
	Dots  bool        // marks each round, and skips those that are NaN, in place of a line
}

// mostRounds is how many rounds of a curve are drawn, evenly spaced. More would not show.
const mostRounds = 500

func (c Curves) plot() *plot.Plot {
	p := newPlot(c.Title, "Round", c.Y)
	p.Legend.Top, p.Legend.Left = c.LegendOnTop, c.LegendOnTop
	var lines []plot.Plotter
	var highest float64
	for i, curve := range c.Curves {
		mean, band := curve.summarise()
		if len(mean) == 0 {
			continue
		}
		for _, point := range mean {
			highest = max(highest, point.Y)
		}
		ink := palette[curve.Color%len(palette)]
		if len(band) > 0 {
			p.Add(&plotter.Polygon{XYs: []plotter.XYs{band}, Color: color.NRGBA{ink.R, ink.G, ink.B, 48}})
		}
		var mark interface {
			plot.Plotter
			plot.Thumbnailer
		} = &plotter.Line{XYs: mean, LineStyle: draw.LineStyle{Color: ink, Width: 1.4, Dashes: [][]vg.Length{nil, {5, 2}, {1.5, 1.5}}[i%3]}}
		if curve.Dots || len(mean) == 1 {
			mark = &plotter.Scatter{XYs: mean, GlyphStyle: draw.GlyphStyle{Color: ink, Radius: 1.6, Shape: draw.CircleGlyph{}}}
		}
		lines = append(lines, mark)
		p.Legend.Add(curve.Label, mark)
	}
	p.Add(lines...)
	// The band of two runs can be wide enough to flatten every line.
	p.Y.Max = min(p.Y.Max, 2*highest, cmp.Or(c.Limit, math.Inf(1)))
	headroom := 1.04
	if c.LegendOnTop {
		headroom += 0.07 * float64(len(lines))
	}
	p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = 0, max(p.X.Max, 1), 0, max(p.Y.Max*headroom, c.Top, 1)
	return p
}

// summarise returns the mean, and the outline of its band if there is more than one run.
func (c Curve) summarise() (mean, band plotter.XYs) {
	rounds := len(slices.MinFunc(c.Runs, func(a, b []float64) int { return len(a) - len(b) }))
	drawn := min(rounds, mostRounds)
	var lower plotter.XYs
	values := make([]float64, len(c.Runs))
	for i := range drawn {
		round := i * (rounds - 1) / max(1, drawn-1)
		for r, run := range c.Runs {
			values[r] = run[round]
		}
		x := float64(round + 1)
		y, margin := stats.Mean(values)
		if math.IsNaN(y) || math.IsInf(y, 0) {
			continue
		}
		mean = append(mean, plotter.XY{X: x, Y: y})
		if !math.IsNaN(margin) {
			band, lower = append(band, plotter.XY{X: x, Y: y + margin}), append(lower, plotter.XY{X: x, Y: max(0, y-margin)})
		}
	}
	slices.Reverse(lower)
	return mean, append(band, lower...)
}
