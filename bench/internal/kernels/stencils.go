package kernels

import (
	"errors"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/bench/internal/harness"
)

// These are stencils in two dimensions.

func init() {
	register("hotspot", hotspot)
	register("srad", srad)
	register("fdtd", fdtd)
}

// clamped extends a function on a square of side n by the values at its edges.
func clamped(n int, f func(i, j int) float32) func(i, j int) float32 {
	return func(i, j int) float32 { return f(min(max(i, 0), n-1), min(max(j, 0), n-1)) }
}

// hotspot advances the temperature of a chip with insulated edges.
func hotspot(b *harness.Bench) result {
	n := harness.Size(b, 2400, 8000, 23)
	var step, alongX, alongY, toAir, air float32 = 0.5, 0.2, 0.3, 0.01, 20
	heat, heat0 := random2[float32](b, "temperature", n, n, 40, 80)
	power, power0 := random2[float32](b, "power", n, n, 0, 2)
	next := zeros2[float32](b, "next", n, n)

	t := b.Time(func() error {
		return grain.For2(b.Space, heat.Range(), func(i, j int) {
			here := heat.At(i, j)
			dx := heat.At(max(i-1, 0), j) + heat.At(min(i+1, n-1), j) - 2*here
			dy := heat.At(i, max(j-1, 0)) + heat.At(i, min(j+1, n-1)) - 2*here
			next.Set(i, j, here+step*(power.At(i, j)+alongX*dx+alongY*dy+toAir*(air-here)))
		})
	})

	out, at := harness.Must(next.Mirror()), clamped(n, heat0)
	return result{t, 12 * n * n, "GB/s", verify(n*n, func(p int) (got, want float32) {
		i, j := p/n, p%n
		gain := power0(i, j) + alongX*(at(i-1, j)+at(i+1, j)) + alongY*(at(i, j-1)+at(i, j+1)) + toAir*air
		return out.At(i, j), at(i, j)*(1-step*(2*alongX+2*alongY+toAir)) + step*gain
	})}
}

// diffusivity is near 1 where a pixel differs from its four neighbours by no more than speckle does (Yu and Acton, 2002).
func diffusivity(here, north, south, west, east, speckle float32) float32 {
	n, s, w, e := north-here, south-here, west-here, east-here
	gradient2, laplacian := (n*n+s*s+w*w+e*e)/(here*here), (n+s+w+e)/here
	mean := 1 + 0.25*laplacian
	variation := (0.5*gradient2 - 0.0625*laplacian*laplacian) / (mean * mean)
	return min(max(1/(1+(variation-speckle)/(speckle*(1+speckle))), 0), 1)
}

// srad is a step of speckle-reducing anisotropic diffusion, in two launches.
func srad(b *harness.Bench) result {
	n := harness.Size(b, 1500, 6000, 23)
	var speckle, rate float32 = 0.05, 0.125
	image, image0 := random2[float32](b, "image", n, n, 1, 2.7)
	c, next := zeros2[float32](b, "diffusivity", n, n), zeros2[float32](b, "next", n, n)

	t := b.Time(func() error {
		harness.Check(grain.For2(b.Space, image.Range(), func(i, j int) {
			north, south, west, east := max(i-1, 0), min(i+1, n-1), max(j-1, 0), min(j+1, n-1)
			c.Set(i, j, diffusivity(image.At(i, j), image.At(north, j), image.At(south, j), image.At(i, west), image.At(i, east), speckle))
		}))
		return grain.For2(b.Space, image.Range(), func(i, j int) {
			north, south, west, east := max(i-1, 0), min(i+1, n-1), max(j-1, 0), min(j+1, n-1)
			here := image.At(i, j)
			inflow := c.At(i, j)*(image.At(north, j)+image.At(i, west)-2*here) +
				c.At(south, j)*(image.At(south, j)-here) + c.At(i, east)*(image.At(i, east)-here)
			next.Set(i, j, here+rate*inflow)
		})
	})

	out, at := harness.Must(next.Mirror()), clamped(n, image0)
	c0 := func(i, j int) float32 {
		return diffusivity(at(i, j), at(i-1, j), at(i+1, j), at(i, j-1), at(i, j+1), speckle)
	}
	return result{t, 20 * n * n, "GB/s", verify(n*n, func(p int) (got, want float32) {
		i, j := p/n, p%n
		flux := func(i, j, di, dj int) float32 { return c0(i, j) * (at(i, j) - at(i-di, j-dj)) }
		return out.At(i, j), at(i, j) + rate*(flux(i+1, j, 1, 0)-flux(i, j, 1, 0)+flux(i, j+1, 0, 1)-flux(i, j, 0, 1))
	})}
}

// fdtd is a step of Yee's scheme for a transverse magnetic wave, in place and in two launches.
func fdtd(b *harness.Bench) result {
	n, courant := harness.Size(b, 1500, 4000, 23), 0.5
	first, ez0 := random2[float64](b, "ez", n+1, n+1, -1, 1)
	medium, medium0 := random2[float64](b, "medium", n, n, 0.2, 0.5)
	ez, hx, hy := zeros2[float64](b, "ez", n+1, n+1), zeros2[float64](b, "hx", n, n), zeros2[float64](b, "hy", n, n)

	reset := func() error {
		return errors.Join(grain.Copy(b.Space, ez, first), grain.Fill(b.Space, hx, 1), grain.Fill(b.Space, hy, 2))
	}
	t := b.TimePrepared(b.Reps(), reset, func() error {
		harness.Check(grain.For2(b.Space, hx.Range(), func(i, j int) {
			*hx.Ptr(i, j) -= courant * (ez.At(i, j+1) - ez.At(i, j))
			*hy.Ptr(i, j) += courant * (ez.At(i+1, j) - ez.At(i, j))
		}))
		return grain.For2(b.Space, grain.MDRange([2]int{1, 1}, [2]int{n, n}), func(i, j int) {
			*ez.Ptr(i, j) += medium.At(i, j) * (hy.At(i, j) - hy.At(i-1, j) - hx.At(i, j) + hx.At(i, j-1))
		})
	})

	out := harness.Must(ez.Mirror())
	return result{t, 80 * n * n, "GB/s", verify((n+1)*(n+1), func(p int) (got, want float64) {
		i, j := p/(n+1), p%(n+1)
		want = ez0(i, j)
		if min(i, j) > 0 && max(i, j) < n {
			want += medium0(i, j) * courant * (ez0(i-1, j) + ez0(i+1, j) + ez0(i, j-1) + ez0(i, j+1) - 4*want)
		}
		return out.At(i, j), want
	})}
}
