package main

import (
	"errors"
	"image"
	"image/png"
	"os"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/examples/hydro/euler"
	"gonum.org/v1/plot/palette/moreland"
)

// leastPixels is the width below which a picture gives each cell several.
const leastPixels = 512

// drawDensity writes a picture with the origin at its lower left. It goes from black for no gas to white for that on the left of the tube.
func drawDensity(file string, density grain.View2[float64]) error {
	colors := moreland.ExtendedBlackBody().Palette(256).Colors()
	zoom := (leastPixels-1)/density.Extent(0) + 1
	size := density.Extent(0) * zoom
	picture := image.NewPaletted(image.Rect(0, 0, size, size), colors)
	for y := range size {
		for x := range size {
			share := density.At((size-1-y)/zoom, x/zoom) / euler.LeftDensity
			picture.SetColorIndex(x, y, uint8(255*min(share, 1)))
		}
	}
	f, err := os.Create(file)
	if err != nil {
		return err
	}
	return errors.Join(png.Encode(f, picture), f.Close())
}
