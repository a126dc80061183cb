package figure

import (
	"fmt"
	"image/color"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"conan.example/conan/analyze/internal/stats"
)

// Strips is a panel that shows every run of some groups as a mark, with a bar at each group's median.
type Strips struct {
	Title, Y string
	Strips   []Strip
}

// A Strip is one group. Its censored runs are open triangles.
type Strip struct {
	Label string
	Color int
	Runs  []stats.Observation
}

func (s Strips) plot() *plot.Plot {
	const spread = 0.5 // of a strip's width
	p := newPlot(s.Title, "", s.Y)
	p.X.Tick.Label.Font = sans(min(8, 42/vg.Length(len(s.Strips))))
	var ticks plot.ConstantTicks
	for i, strip := range s.Strips {
		x, ink := float64(i), palette[strip.Color%len(palette)]
		found := &plotter.Scatter{GlyphStyle: draw.GlyphStyle{Color: ink, Radius: 2.3, Shape: draw.CircleGlyph{}}}
		censored := &plotter.Scatter{GlyphStyle: draw.GlyphStyle{Color: ink, Radius: 3.2, Shape: draw.TriangleGlyph{}}}
		for r, run := range strip.Runs {
			marks := found
			if run.Censored {
				marks = censored
			}
			marks.XYs = append(marks.XYs, plotter.XY{X: x + spread*((float64(r)+0.5)/float64(len(strip.Runs))-0.5), Y: run.Value})
		}
		if median := stats.Median(strip.Runs); !median.Censored {
			p.Add(&plotter.Line{XYs: plotter.XYs{{X: x - 0.33, Y: median.Value}, {X: x + 0.33, Y: median.Value}}, LineStyle: draw.LineStyle{Color: color.Black, Width: 1.4}})
		}
		p.Add(found, censored)
		label := wrap(strip.Label, p.X.Tick.Label, (panelWidth-50)/vg.Length(len(s.Strips)))
		ticks = append(ticks, plot.Tick{Value: x, Label: fmt.Sprintf("%s\n%d of %d", label, len(found.XYs), len(strip.Runs))})
	}
	p.X.Tick.Marker = ticks
	p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = -0.5, float64(len(s.Strips))-0.5, 0, max(p.Y.Max*1.04, 1)
	return p
}
