// Package figure draws panels of curves and strips as SVG, PNG and PDF, the same bytes each time.
// Of Conan's packages it imports only stats.
package figure

import (
	"bytes"
	"fmt"
	"image/color"
	"io"
	"math"
	"strconv"
	"strings"
	"sync"
	"time"

	"codeberg.org/go-pdf/fpdf"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"
)

// A Figure is a grid of panels over a caption. With no panel, it is the caption alone.
type Figure struct {
	Name    string // of its files, without the extension
	Title   string
	Caption string
	Columns int
	Panels  []Panel
}

// A Panel is one pair of axes.
type Panel interface {
	plot() *plot.Plot
}

const (
	panelWidth, panelHeight vg.Length = 350, 250
	margin                  vg.Length = 8
	dotsPerInch                       = 144
)

// palette is Okabe and Ito's, which readers with any kind of colour vision can tell apart, with brown for their faint yellow.
// Four of Paul Tol's follow, so that further entries of a panel do not take the colour of a built-in strategy.
var palette = []color.NRGBA{
	{0, 114, 178, 255}, {86, 180, 233, 255}, {0, 158, 115, 255}, {230, 159, 0, 255}, {213, 94, 0, 255}, {204, 121, 167, 255}, {60, 60, 60, 255}, {140, 86, 75, 255},
	{153, 153, 51, 255}, {136, 34, 85, 255}, {51, 34, 136, 255}, {68, 170, 153, 255},
}

// fixPDF keeps the clock and the order of maps out of PDFs. gonum offers no way but these defaults.
var fixPDF = sync.OnceFunc(func() {
	fpdf.SetDefaultCatalogSort(true)
	fpdf.SetDefaultCreationDate(time.Unix(0, 0).UTC())
	fpdf.SetDefaultModificationDate(time.Unix(0, 0).UTC())
})

// A pdfCanvas keeps translucent colours from turning grey: gonum hands them to PDF multiplied by their alpha.
type pdfCanvas struct{ *vgpdf.Canvas }

func (c pdfCanvas) SetColor(ink color.Color) {
	if straight, ok := ink.(color.NRGBA); ok {
		ink = color.RGBA(straight)
	}
	c.Canvas.SetColor(ink)
}

// Files returns the figure in each format, by file name.
func (f Figure) Files() (map[string][]byte, error) {
	files := map[string][]byte{}
	for _, format := range []string{"svg", "png", "pdf"} {
		content, err := f.Draw(format)
		if err != nil {
			return nil, err
		}
		files[f.Name+"."+format] = content
	}
	return files, nil
}

// Draw returns the figure as "svg", "png" or "pdf".
func (f Figure) Draw(format string) ([]byte, error) {
	columns := max(1, min(f.Columns, len(f.Panels)))
	rows := (len(f.Panels) + columns - 1) / columns
	style := textStyle(8.5)
	style.YAlign = text.YTop
	width := vg.Length(columns) * panelWidth
	caption := wrap(strings.TrimSpace(f.Title+" "+f.Caption), style, width-2*margin)
	var footer vg.Length
	if caption != "" {
		footer = style.Height(caption) + 2*margin
	}
	height := vg.Length(rows)*panelHeight + footer

	var canvas interface {
		vg.CanvasSizer
		io.WriterTo
	}
	switch format {
	case "svg":
		canvas = vgsvg.New(width, height)
	case "png":
		canvas = vgimg.PngCanvas{Canvas: vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(dotsPerInch))}
	default:
		fixPDF()
		canvas = pdfCanvas{vgpdf.New(width, height)}
	}
	page := draw.New(canvas)
	page.SetColor(color.White)
	page.Fill(page.Path())
	for i, panel := range f.Panels {
		corner := vg.Point{X: vg.Length(i%columns) * panelWidth, Y: height - vg.Length(i/columns+1)*panelHeight}
		tile := draw.Canvas{Canvas: canvas, Rectangle: vg.Rectangle{Min: corner, Max: corner.Add(vg.Point{X: panelWidth, Y: panelHeight})}}
		panel.plot().Draw(draw.Crop(tile, margin, -margin, margin, -margin))
	}
	page.FillText(style, vg.Point{X: margin, Y: footer - margin}, caption)

	var out bytes.Buffer
	if _, err := canvas.WriteTo(&out); err != nil {
		return nil, fmt.Errorf("drawing %s.%s: %w", f.Name, format, err)
	}
	if format == "svg" {
		// Few machines have Liberation Sans, and the others named here have its widths. Hinting would widen them.
		return bytes.ReplaceAll(out.Bytes(), []byte("font-family:Liberation Sans"), []byte("text-rendering:geometricPrecision;font-family:Liberation Sans,Arial,Helvetica,sans-serif")), nil
	}
	return out.Bytes(), nil
}

func sans(size vg.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}

func textStyle(size vg.Length) text.Style {
	return text.Style{Color: color.Black, Font: sans(size), Handler: plot.DefaultTextHandler}
}

// wrap breaks each line of s at spaces, to fit width.
func wrap(s string, style text.Style, width vg.Length) string {
	var lines []string
	for paragraph := range strings.Lines(s) {
		line := ""
		for word := range strings.FieldsSeq(paragraph) {
			if line != "" && style.Width(line+" "+word) > width {
				lines, line = append(lines, line), ""
			}
			line = strings.TrimSpace(line + " " + word)
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func newPlot(title, x, y string) *plot.Plot {
	p := plot.New()
	p.Title.TextStyle.Font, p.Legend.TextStyle.Font = sans(9.5), sans(8)
	p.Title.Text, p.Title.Padding = wrap(title, p.Title.TextStyle, panelWidth-2*margin), 4
	p.Legend.Padding = 2
	p.X.Label.Text, p.Y.Label.Text = x, y
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font, axis.Tick.Label.Font = sans(9), sans(8)
		axis.Label.Padding, axis.Tick.Length = 3, 4
		axis.Tick.Marker = plot.TickerFunc(roundTicks)
	}
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = nil, color.Gray{Y: 228}
	p.Add(grid)
	return p
}

// roundTicks marks multiples of 1, 2 or 5 times a power of ten, and whole numbers only.
func roundTicks(low, high float64) []plot.Tick {
	const most = 7
	step := 1.0
	for i := 0; (high-low)/step > most; i++ {
		step *= []float64{2, 2.5, 2}[i%3]
	}
	var ticks []plot.Tick
	for value := math.Ceil(low/step) * step; value <= high; value += step {
		scaled, unit := value, ""
		if high >= 1e4 && value != 0 {
			power := min(3, math.Floor(math.Log10(high)/3))
			scaled, unit = value/math.Pow(1000, power), []string{"", "k", "M", "G"}[int(power)]
		}
		ticks = append(ticks, plot.Tick{Value: value, Label: strconv.FormatFloat(scaled, 'f', -1, 64) + unit})
	}
	return ticks
}
