package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A chart is a file to plot a run in, in the format that its name ends in.
type chart struct {
	file   string
	canvas vg.CanvasWriterTo
}

// newChart writes nothing. It comes before the run, so that a bad name does not waste one.
func newChart(file string) (chart, error) {
	format := strings.ToLower(strings.TrimPrefix(filepath.Ext(file), "."))
	canvas, err := draw.NewFormattedCanvas(20*vg.Centimeter, 18*vg.Centimeter, format)
	if err != nil {
		return chart{}, fmt.Errorf("the plot's file is %q, but must end in one of %s", file, strings.Join(draw.Formats(), ", "))
	}
	if _, err := os.Stat(filepath.Dir(file) + string(filepath.Separator)); err != nil {
		return chart{}, fmt.Errorf("the plot's folder: %w", err)
	}
	return chart{file, canvas}, nil
}

// draw plots the temperature above the energies.
func (c chart) draw(history []measurement) error {
	curve := func(y func(measurement) float64) (points plotter.XYs) {
		for _, m := range history {
			points = append(points, plotter.XY{X: float64(m.step) * timeStep, Y: y(m)})
		}
		return points
	}
	heat, energy := plot.New(), plot.New()
	heat.Title.Text, heat.Y.Label.Text = "Lennard-Jones melt, in reduced units", "temperature"
	energy.X.Label.Text, energy.Y.Label.Text = "time", "energy per atom"
	energy.Legend.Top, energy.Legend.YOffs = true, -2*vg.Centimeter // in the gap below the kinetic energy
	heat.Add(plotter.NewGrid())
	energy.Add(plotter.NewGrid())
	err := errors.Join(
		plotutil.AddLines(heat, curve(func(m measurement) float64 { return m.temperature })),
		plotutil.AddLines(energy,
			"kinetic", curve(func(m measurement) float64 { return m.kinetic }),
			"total", curve(measurement.energy),
			"potential", curve(func(m measurement) float64 { return m.potential })),
	)
	if err != nil {
		return err
	}
	const pad = 4 * vg.Millimeter
	tiles := draw.Tiles{Rows: 2, Cols: 1, PadY: pad, PadTop: pad, PadBottom: pad, PadLeft: pad, PadRight: pad}
	panels := plot.Align([][]*plot.Plot{{heat}, {energy}}, tiles, draw.New(c.canvas))
	heat.Draw(panels[0][0])
	energy.Draw(panels[1][0])

	f, err := os.Create(c.file)
	if err != nil {
		return err
	}
	_, err = c.canvas.WriteTo(f)
	return errors.Join(err, f.Close())
}
