package kernels

import (
	"math"
	"slices"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/bench/internal/harness"
)

// These are steps of compressible hydrodynamics on a staggered mesh, of the kinds in CloverLeaf.

func init() {
	register("advect", advect)
	register("ideal_gas", idealGas)
	register("summary", summary)
	register("timestep", timestep)
}

// adiabatic is the ratio of the gas's specific heats.
const adiabatic = 1.4

// faceValue is the donor cell's value at the face, by van Leer's limiter. sigma is the share of the donor that crosses.
func faceValue(upwind, donor, downwind, sigma float64) float64 {
	behind, ahead := donor-upwind, downwind-donor
	if behind*ahead <= 0 {
		return donor
	}
	behind, size := math.Abs(behind), math.Abs(ahead)
	return donor + (1-sigma)*math.Copysign(min(behind, size, ((1+sigma)*behind+(2-sigma)*size)/6), ahead)
}

// advect computes the mass and energy that cross each face, from cells that the flow's direction chooses.
func advect(b *harness.Bench) result {
	n := harness.Size(b, 1440, 4800, 23)
	flow, flow0 := smooth2(b, "flow", n, n, -0.2, 0.2)
	volume, volume0 := smooth2(b, "volume", n, n, 0.9, 1.1)
	density, density0 := smooth2(b, "density", n, n, 1, 2)
	energy, energy0 := smooth2(b, "energy", n, n, 1, 3)
	massFlux, energyFlux := zeros2[float64](b, "mass flux", n, n), zeros2[float64](b, "energy flux", n, n)

	t := b.Time(func() error {
		return grain.For2(b.Space, grain.MDRange([2]int{0, 2}, [2]int{n, n - 1}), func(i, j int) {
			upwind, donor, downwind := j+1, j, j-1
			if flow.At(i, j) > 0 {
				upwind, donor, downwind = j-2, j-1, j
			}
			sigma := math.Abs(flow.At(i, j)) / volume.At(i, donor)
			mass := flow.At(i, j) * faceValue(density.At(i, upwind), density.At(i, donor), density.At(i, downwind), sigma)
			sigma = math.Abs(mass) / (density.At(i, donor) * volume.At(i, donor))
			massFlux.Set(i, j, mass)
			energyFlux.Set(i, j, mass*faceValue(energy.At(i, upwind), energy.At(i, donor), energy.At(i, downwind), sigma))
		})
	})

	masses, energies, faces := harness.Must(massFlux.Mirror()), harness.Must(energyFlux.Mirror()), n-3
	return result{t, 48 * n * faces, "GB/s", verify(n*faces, func(p int) (got, want float64) {
		i, j := p/faces, 2+p%faces
		donor, step := j, -1
		if flow0(i, j) > 0 {
			donor, step = j-1, 1
		}
		carried := func(f func(i, j int) float64, flux, held float64) float64 {
			return flux * faceValue(f(i, donor-step), f(i, donor), f(i, donor+step), math.Abs(flux)/held)
		}
		mass := carried(density0, flow0(i, j), volume0(i, donor))
		return masses.At(i, j) + energies.At(i, j), mass + carried(energy0, mass, density0(i, donor)*volume0(i, donor))
	})}
}

// idealGas computes the pressure, and the speed of sound from the pressure's derivatives.
func idealGas(b *harness.Bench) result {
	n := harness.Size(b, 1920, 4800, 23)
	density, density0 := random2[float64](b, "density", n, n, 1, 2)
	energy, energy0 := random2[float64](b, "energy", n, n, 1, 3)
	pressure, sound := zeros2[float64](b, "pressure", n, n), zeros2[float64](b, "sound", n, n)

	t := b.Time(func() error {
		return grain.For2(b.Space, density.Range(), func(i, j int) {
			rho := density.At(i, j)
			v, p := 1/rho, (adiabatic-1)*rho*energy.At(i, j)
			byEnergy, byVolume := (adiabatic-1)*rho, -rho*p
			pressure.Set(i, j, p)
			sound.Set(i, j, math.Sqrt(v*v*(p*byEnergy-byVolume)))
		})
	})

	pressures, sounds := harness.Must(pressure.Mirror()), harness.Must(sound.Mirror())
	return result{t, 32 * n * n, "GB/s", verify(n*n, func(p int) (got, want float64) {
		i, j := p/n, p%n
		heat := (adiabatic - 1) * energy0(i, j)
		return pressures.At(i, j) + sounds.At(i, j), density0(i, j)*heat + math.Sqrt(adiabatic*heat)
	})}
}

type totals struct{ volume, mass, internal, kinetic, pressure float64 }

func (a totals) plus(b totals) totals {
	return totals{a.volume + b.volume, a.mass + b.mass, a.internal + b.internal, a.kinetic + b.kinetic, a.pressure + b.pressure}
}

// summary sums five quantities over the cells. Velocities are at the cells' corners.
func summary(b *harness.Bench) result {
	n := harness.Size(b, 1440, 3840, 23)
	volume, volume0 := random2[float64](b, "volume", n, n, 0.9, 1.1)
	density, density0 := random2[float64](b, "density", n, n, 1, 2)
	energy, energy0 := random2[float64](b, "energy", n, n, 1, 3)
	pressure, pressure0 := random2[float64](b, "pressure", n, n, 1, 2)
	u, u0 := random2[float64](b, "u", n+1, n+1, -1, 1)
	v, v0 := random2[float64](b, "v", n+1, n+1, -1, 1)

	var sum totals
	t := b.Time(func() (err error) {
		sum, err = grain.Reduce2(b.Space, volume.Range(), grain.NewReducer(totals{}, totals.plus), func(i, j int) totals {
			speed2 := 0.0
			for ci := i; ci <= i+1; ci++ {
				for cj := j; cj <= j+1; cj++ {
					speed2 += 0.25 * (u.At(ci, cj)*u.At(ci, cj) + v.At(ci, cj)*v.At(ci, cj))
				}
			}
			size := volume.At(i, j)
			mass := size * density.At(i, j)
			return totals{size, mass, mass * energy.At(i, j), 0.5 * mass * speed2, size * pressure.At(i, j)}
		})
		return err
	})

	square := func(i, j int) float64 { x, y := u0(i, j), v0(i, j); return x*x + y*y }
	var all totals
	for _, part := range harness.InParts(n*n, func(lo, hi int) (part totals) {
		for p := lo; p < hi; p++ {
			i, j := p/n, p%n
			size, corners := volume0(i, j), square(i, j)+square(i, j+1)+square(i+1, j)+square(i+1, j+1)
			mass := size * density0(i, j)
			part = part.plus(totals{size, mass, mass * energy0(i, j), mass * corners / 8, size * pressure0(i, j)})
		}
		return part
	}) {
		all = all.plus(part)
	}
	list := func(s totals) [5]float64 { return [...]float64{s.volume, s.mass, s.internal, s.kinetic, s.pressure} }
	return result{t, 48 * n * n, "GB/s", verify(5, func(p int) (got, want float64) { return list(sum)[p], list(all)[p] })}
}

// stableStep is the longest step that a square cell allows, given the speeds through its four faces.
func stableStep(width, sound, viscosity, density, left, right, bottom, top float64) float64 {
	const tiny = 1e-16
	step := 0.7 * width / max(math.Sqrt(sound*sound+2*viscosity/density), tiny)
	step = min(step, 0.5*width/max(math.Abs(left), math.Abs(right), tiny), 0.5*width/max(math.Abs(bottom), math.Abs(top), tiny))
	if divergence := (right - left + top - bottom) / width; divergence < -tiny {
		step = min(step, -0.7/divergence)
	}
	return step
}

// timestep finds the longest step that every cell allows.
func timestep(b *harness.Bench) result {
	n := harness.Size(b, 1440, 3840, 23)
	width := 10 / float64(n)
	sound, sound0 := random2[float64](b, "sound", n, n, 1, 2)
	viscosity, viscosity0 := random2[float64](b, "viscosity", n, n, 0, 1)
	density, density0 := random2[float64](b, "density", n, n, 1, 2)
	u, _ := smooth2(b, "u", n+1, n+1, -1, 1)
	v, _ := smooth2(b, "v", n+1, n+1, -1, 1)

	var step float64
	t := b.Time(func() (err error) {
		step, err = grain.Reduce2(b.Space, sound.Range(), grain.Min[float64](), func(i, j int) float64 {
			return stableStep(width, sound.At(i, j), viscosity.At(i, j), density.At(i, j),
				0.5*(u.At(i, j)+u.At(i, j+1)), 0.5*(u.At(i+1, j)+u.At(i+1, j+1)),
				0.5*(v.At(i, j)+v.At(i+1, j)), 0.5*(v.At(i, j+1)+v.At(i+1, j+1)))
		})
		return err
	})

	us, vs := harness.Must(u.Mirror()), harness.Must(v.Mirror()) // the waves would take long to compute again
	least := slices.Min(harness.InParts(n*n, func(lo, hi int) float64 {
		least := math.Inf(1)
		for p := lo; p < hi; p++ {
			i, j := p/n, p%n
			least = min(least, stableStep(width, sound0(i, j), viscosity0(i, j), density0(i, j),
				(us.At(i, j)+us.At(i, j+1))/2, (us.At(i+1, j)+us.At(i+1, j+1))/2, (vs.At(i, j)+vs.At(i+1, j))/2, (vs.At(i, j+1)+vs.At(i+1, j+1))/2))
		}
		return least
	}))
	return result{t, 40 * n * n, "GB/s", verify(1, func(int) (got, want float64) { return step, least })}
}
