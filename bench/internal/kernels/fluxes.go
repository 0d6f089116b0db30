package kernels

import (
	"math"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/bench/internal/harness"
)

// These compute the fluxes of finite-volume schemes for Euler's equations.

func init() {
	register("weno", weno)
	register("weather", weather)
	register("cfd", cfd)
}

// A gas is the conserved quantities of a cell, or their fluxes. Momentum is along the flux's direction and across it.
type gas struct{ mass, along, across, energy float64 }

// weno5 is the value at the face between c and d, from the side of c (Jiang and Shu, 1996).
func weno5(a, b, c, d, e float64) float64 {
	square := func(x float64) float64 { return x * x }
	w0 := 0.1 / square(1e-6+13.0/12*square(a-2*b+c)+0.25*square(a-4*b+3*c))
	w1 := 0.6 / square(1e-6+13.0/12*square(b-2*c+d)+0.25*square(b-d))
	w2 := 0.3 / square(1e-6+13.0/12*square(c-2*d+e)+0.25*square(3*c-4*d+e))
	return (w0*(2*a-7*b+11*c) + w1*(5*c-b+2*d) + w2*(2*c+5*d-e)) / (6 * (w0 + w1 + w2))
}

func reconstruct(a, b, c, d, e gas) gas {
	return gas{
		weno5(a.mass, b.mass, c.mass, d.mass, e.mass),
		weno5(a.along, b.along, c.along, d.along, e.along),
		weno5(a.across, b.across, c.across, d.across, e.across),
		weno5(a.energy, b.energy, c.energy, d.energy, e.energy),
	}
}

func (g gas) pressure() float64 {
	return (adiabatic - 1) * (g.energy - 0.5*(g.along*g.along+g.across*g.across)/g.mass)
}

// hllc is the flux between two states (Toro, Spruce and Speares, 1994).
func hllc(l, r gas) gas {
	ul, ur, pl, pr := l.along/l.mass, r.along/r.mass, l.pressure(), r.pressure()
	cl, cr := math.Sqrt(adiabatic*pl/l.mass), math.Sqrt(adiabatic*pr/r.mass)
	sl, sr := min(ul-cl, ur-cr), max(ul+cl, ur+cr)
	contact := (pr - pl + l.along*(sl-ul) - r.along*(sr-ur)) / (l.mass*(sl-ul) - r.mass*(sr-ur))
	g, u, p, s := l, ul, pl, sl
	if contact < 0 {
		g, u, p, s = r, ur, pr, sr
	}
	f := gas{g.along, g.along*u + p, g.across * u, (g.energy + p) * u}
	if sl >= 0 || sr <= 0 {
		return f
	}
	ratio := (s - u) / (s - contact)
	energy := ratio * (g.energy + (contact-u)*(g.mass*contact+p/(s-u)))
	return gas{
		f.mass + s*(ratio-1)*g.mass,
		f.along + s*(ratio*g.mass*contact-g.along),
		f.across + s*(ratio-1)*g.across,
		f.energy + s*(energy-g.energy),
	}
}

// weno computes fluxes from a view of structs, by WENO5 and HLLC.
func weno(b *harness.Bench) result {
	n := harness.Size(b, 600, 3000, 23)
	mass, along, across, energy := newSource("mass", 1, 2), newSource("along", -2, 2), newSource("across", -1, 1), newSource("energy", 4, 5)
	state0 := func(i, j int) gas {
		return gas{mass.wave(i, j), along.wave(i, j), across.wave(i, j), energy.wave(i, j)}
	}
	state, flux := tabulate2(b, "state", n, n+5, state0), zeros2[gas](b, "flux", n, n)

	t := b.Time(func() error {
		return grain.For2(b.Space, flux.Range(), func(i, j int) {
			left := reconstruct(state.At(i, j), state.At(i, j+1), state.At(i, j+2), state.At(i, j+3), state.At(i, j+4))
			right := reconstruct(state.At(i, j+5), state.At(i, j+4), state.At(i, j+3), state.At(i, j+2), state.At(i, j+1))
			flux.Set(i, j, hllc(left, right))
		})
	})

	out := harness.Must(flux.Mirror())
	mixture := func(g gas) float64 { return g.mass + 2*g.along + 3*g.across + 4*g.energy }
	return result{t, n * n, "Gitem/s", verify(n*n, func(p int) (got, want float64) {
		var s [6]gas
		for d := range s {
			s[d] = state0(p/n, p%n+d)
		}
		return mixture(out.At(p/n, p%n)), mixture(hllc(reconstruct(s[0], s[1], s[2], s[3], s[4]), reconstruct(s[5], s[4], s[3], s[2], s[1])))
	})}
}

// airFlux is the flux of density, two momenta and potential temperature through the middle of four cells.
// Their values are departures from a hydrostatic background.
func airFlux(cells [4][4]float64, density, theta, viscosity float64) [4]float64 {
	var face, third [4]float64
	for q, s := range cells {
		face[q] = (7*(s[1]+s[2]) - s[0] - s[3]) / 12
		third[q] = s[3] - s[0] + 3*(s[1]-s[2])
	}
	rho := face[0] + density
	u, w, temperature := face[1]/rho, face[2]/rho, (face[3]+theta)/rho
	pressure := math.Pow(rho*temperature, adiabatic)
	return [4]float64{
		rho*u - viscosity*third[0],
		rho*u*u + pressure - viscosity*third[1],
		rho*u*w - viscosity*third[2],
		rho*u*temperature - viscosity*third[3],
	}
}

// weather computes horizontal fluxes in a stratified atmosphere, of the kind in miniWeather.
func weather(b *harness.Bench) result {
	nx, viscosity := harness.Size(b, 1200, 4000, 26), -0.05
	nz := nx / 2
	state, state0 := random3[float64](b, "state", nx+3, nz, 4, -0.1, 0.1)
	density, density0 := random1[float64](b, "density", nz, 1, 2)
	theta, theta0 := random1[float64](b, "theta", nz, 1, 2)
	flux := zeros3[float64](b, "flux", nx, nz, 4)

	t := b.Time(func() error {
		return grain.For2(b.Space, grain.MDRange([2]int{}, [2]int{nx, nz}), func(i, k int) {
			var cells [4][4]float64
			for q := range 4 {
				for s := range 4 {
					cells[q][s] = state.At(i+s, k, q)
				}
			}
			for q, f := range airFlux(cells, density.At(k), theta.At(k), viscosity) {
				flux.Set(i, k, q, f)
			}
		})
	})

	out := harness.Must(flux.Mirror())
	return result{t, nx * nz, "Gitem/s", verify(nx*nz*4, func(p int) (got, want float64) {
		i, k := p/4/nz, p/4%nz
		var cells [4][4]float64
		for c := range 16 {
			cells[c/4][c%4] = state0(i+c%4, k, c/4)
		}
		return out.At(i, k, p%4), airFlux(cells, density0(k), theta0(k), viscosity)[p%4]
	})}
}

// A fluid is a cell's density, three momenta and energy, with what follows from them.
type fluid struct {
	q                 [5]float32
	pressure, fastest float32
}

func newFluid(q [5]float32) fluid {
	speed2 := (q[1]*q[1] + q[2]*q[2] + q[3]*q[3]) / (q[0] * q[0])
	pressure := (adiabatic - 1) * (q[4] - 0.5*q[0]*speed2)
	return fluid{q, pressure, sqrt32(speed2) + sqrt32(adiabatic*pressure/q[0])}
}

// through is the flux through a face, whose normal is as long as its area.
func (f fluid) through(n [3]float32) [5]float32 {
	q, p := f.q, f.pressure
	u := (q[1]*n[0] + q[2]*n[1] + q[3]*n[2]) / q[0]
	return [5]float32{q[0] * u, q[1]*u + p*n[0], q[2]*u + p*n[1], q[3]*u + p*n[2], (q[4] + p) * u}
}

// smoothedFlux is the mean of two cells' fluxes, with artificial viscosity.
func smoothedFlux(here, there fluid, n [3]float32) (flux [5]float32) {
	viscosity := 0.1 * sqrt32(n[0]*n[0]+n[1]*n[1]+n[2]*n[2]) * (here.fastest + there.fastest)
	a, b := here.through(n), there.through(n)
	for k := range flux {
		flux[k] = 0.5*(a[k]+b[k]) + viscosity*(here.q[k]-there.q[k])
	}
	return flux
}

// cfd sums the fluxes through the four faces of each cell of an unstructured mesh. A face with no neighbour is a wall.
func cfd(b *harness.Bench) result {
	n := harness.Size(b, 1<<18, 1<<23, 301)
	state0 := func(i, k int) float32 { return float32(source{1, 1, 0.5}.noise(i, k, 0) + float64(k/4*5)) }
	neighbor0 := func(i, face int) int32 {
		r := harness.Bits(2, 4*i+face)
		if r>>58 == 0 {
			return -1
		}
		return int32((i + int(r%2048)) % n)
	}
	state, neighbor := tabulate2(b, "state", n, 5, state0), tabulate2(b, "neighbor", n, 4, neighbor0)
	normal, normal0 := random3[float32](b, "normal", n, 4, 3, -1, 1)
	flux := zeros2[float32](b, "flux", n, 5)

	load := func(i int) fluid {
		return newFluid([5]float32{state.At(i, 0), state.At(i, 1), state.At(i, 2), state.At(i, 3), state.At(i, 4)})
	}
	t := b.Time(func() error {
		return grain.For(b.Space, grain.Range(0, n), func(i int) {
			here := load(i)
			var sum [5]float32
			for face := range 4 {
				area := [3]float32{normal.At(i, face, 0), normal.At(i, face, 1), normal.At(i, face, 2)}
				if other := int(neighbor.At(i, face)); other >= 0 {
					for k, f := range smoothedFlux(here, load(other), area) {
						sum[k] += f
					}
				} else {
					for k, a := range area {
						sum[1+k] += a * here.pressure
					}
				}
			}
			for k, f := range sum {
				flux.Set(i, k, f)
			}
		})
	})

	out := harness.Must(flux.Mirror())
	load0 := func(i int) fluid {
		return newFluid([5]float32{state0(i, 0), state0(i, 1), state0(i, 2), state0(i, 3), state0(i, 4)})
	}
	return result{t, n, "Gitem/s", verify(5*n, func(p int) (got, want float32) {
		i, k := p/5, p%5
		for face := range 4 {
			area := [3]float32{normal0(i, face, 0), normal0(i, face, 1), normal0(i, face, 2)}
			if other := int(neighbor0(i, face)); other >= 0 {
				want += smoothedFlux(load0(i), load0(other), area)[k]
			} else if k >= 1 && k <= 3 {
				want += area[k-1] * load0(i).pressure
			}
		}
		return out.At(i, k), want
	})}
}
