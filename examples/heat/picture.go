package main

import (
	"errors"
	"image"
	"image/color"
	"image/png"
	"math"
	"os"

	"github.com/grainhpc/grain"
)

// drawSlice writes a PNG of a plane on the host, with its first index running right and its second up.
func drawSlice(file string, u grain.View2[float64]) error {
	nx, ny := u.Extent(0), u.Extent(1)
	peak := math.SmallestNonzeroFloat64
	for i := range nx {
		for j := range ny {
			peak = max(peak, math.Abs(u.At(i, j)))
		}
	}
	zoom := max(512/nx, 1)
	img := image.NewRGBA(image.Rect(0, 0, nx*zoom, ny*zoom))
	for y := range ny * zoom {
		for x := range nx * zoom {
			img.SetRGBA(x, y, shade(u.At(x/zoom, ny-1-y/zoom)/peak))
		}
	}
	f, err := os.Create(file)
	if err != nil {
		return err
	}
	return errors.Join(png.Encode(f, img), f.Close())
}

// shade goes from blue at −1 through white at 0 to red at 1.
func shade(v float64) color.RGBA {
	end := color.RGBA{R: 180, G: 20, B: 35}
	if v < 0 {
		end = color.RGBA{R: 30, G: 90, B: 175}
	}
	mix := func(c uint8) uint8 { return uint8(math.Round(255 + math.Abs(v)*(float64(c)-255))) }
	return color.RGBA{R: mix(end.R), G: mix(end.G), B: mix(end.B), A: 255}
}
