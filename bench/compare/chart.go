package main

import (
	"errors"
	"fmt"
	"image/color"
	"io"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// marks are those of the peers. They differ in shape too, and their colours suit the colour-blind.
var marks = [len(peerNames)]draw.GlyphStyle{
	{Shape: draw.CircleGlyph{}, Color: color.RGBA{0, 114, 178, 255}, Radius: 3},
	{Shape: draw.RingGlyph{}, Color: color.RGBA{213, 94, 0, 255}, Radius: 4},
	{Shape: draw.PyramidGlyph{}, Color: color.RGBA{0, 158, 115, 255}, Radius: 3.5},
}

// writeChart draws each row's ratios as SVG, on a logarithmic axis, where a loss looks as large as the same gain.
func (r *results) writeChart(w io.Writer) error {
	var names []string
	var points [len(peerNames)]plotter.XYs
	least, most := 0.5, 2.0
	for _, ours := range slices.Backward(r.rows[grain]) {
		for i, peer := range r.peers(ours.name) {
			if x, ok := ratio(ours, peer); ok {
				if !slices.Contains(names, ours.name) {
					names = append(names, ours.name)
				}
				points[i] = append(points[i], plotter.XY{X: x, Y: float64(len(names) - 1)})
				least, most = min(least, x), max(most, x)
			}
		}
	}
	if names == nil {
		return errors.New("no row has a ratio to draw")
	}

	p := plot.New()
	p.Title.Text = strings.TrimPrefix(r.headings[grain], "# ")
	p.X.Label.Text = "the peer's time over grain's: right of the line, grain is faster"
	top := float64(len(names)+len(marks)) - 0.5 // with room for the legend
	even, err := plotter.NewLine(plotter.XYs{{X: 1, Y: -0.5}, {X: 1, Y: top}})
	if err != nil {
		return err
	}
	p.Add(plotter.NewGrid(), even)
	for i, xys := range points {
		if xys == nil {
			continue
		}
		scatter, err := plotter.NewScatter(xys)
		if err != nil {
			return err
		}
		scatter.GlyphStyle = marks[i]
		p.Add(scatter)
		p.Legend.Add(peerNames[i], scatter)
	}
	p.Legend.Top = true
	p.NominalY(names...)
	var ticks plot.ConstantTicks
	for e := math.Floor(math.Log2(least)); e <= math.Ceil(math.Log2(most)); e++ {
		ticks = append(ticks, plot.Tick{Value: math.Exp2(e), Label: fmt.Sprintf("%gx", math.Exp2(e))})
	}
	p.X.Scale, p.X.Tick.Marker, p.X.Min, p.X.Max = plot.LogScale{}, ticks, ticks[0].Value, ticks[len(ticks)-1].Value

	svg, err := p.WriterTo(7*vg.Inch, vg.Inch+vg.Length(top)*14, "svg")
	if err == nil {
		_, err = svg.WriteTo(w)
	}
	return err
}
