package kernels

import (
	"math"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/bench/internal/harness"
)

// These do so little in each launch that its fixed cost decides their time.

func init() {
	register("launch_small", launchSmall)
	register("launch_chain", launchChain)
}

// launchSmall measures one launch of 256 points over three views, among many in a row.
func launchSmall(b *harness.Bench) result {
	n, a := 256, 0.5
	x, x0 := random1[float64](b, "x", n, 0, 1)
	y, y0 := random1[float64](b, "y", n, 0, 1)
	z := zeros1[float64](b, "z", n)

	t := b.TimeEach(2000, func() error {
		return grain.For(b.Space, z.Range(), func(i int) { z.Set(i, a*x.At(i)+y.At(i)) })
	})

	out := harness.Must(z.Mirror())
	return result{t, 0, "-", verify(n, func(i int) (got, want float64) { return out.At(i), a*x0(i) + y0(i) })}
}

// burgersFlux is Rusanov's, for Burgers's equation.
func burgersFlux(left, right float64) float64 {
	return 0.25*(left*left+right*right) - 0.5*max(math.Abs(left), math.Abs(right))*(right-left)
}

// launchChain takes 52 steps of Burgers's equation on a small ring, in 156 launches: the halo, the fluxes and the update.
func launchChain(b *harness.Bench) result {
	n, steps, courant := harness.Size(b, 1024, 1024, 37), harness.Size(b, 52, 52, 3), 0.4
	first, u0 := random1[float64](b, "u", n+2, 0, 1)
	u, flux := zeros1[float64](b, "u", n+2), zeros1[float64](b, "flux", n+1)

	t := b.TimePrepared(b.Reps(), func() error { return grain.Copy(b.Space, u, first) }, func() error {
		for range steps {
			harness.Check(grain.For(b.Space, grain.Range(0, 2), func(end int) { u.Set(end*(n+1), u.At(n-end*(n-1))) }))
			harness.Check(grain.For(b.Space, flux.Range(), func(i int) { flux.Set(i, burgersFlux(u.At(i), u.At(i+1))) }))
			harness.Check(grain.For(b.Space, grain.Range(1, n+1), func(i int) { *u.Ptr(i) -= courant * (flux.At(i) - flux.At(i-1)) }))
		}
		return nil
	})

	ring, next := make([]float64, n), make([]float64, n)
	for i := range ring {
		ring[i] = u0(i + 1)
	}
	for range steps {
		for i, here := range ring {
			next[i] = here - courant*(burgersFlux(here, ring[(i+1)%n])-burgersFlux(ring[(i+n-1)%n], here))
		}
		ring, next = next, ring
	}
	out := harness.Must(u.Mirror())
	return result{t, 0, "-", verify(n, func(i int) (got, want float64) { return out.At(i + 1), ring[i] })}
}
