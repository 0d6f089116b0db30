package euler

import "math"

const gamma = 1.4 // the ratio of the gas's specific heats

// A state is that of the gas at a point of a tube.
type state struct{ density, velocity, pressure float64 }

func (s state) soundSpeed() float64 { return math.Sqrt(gamma * s.pressure / s.density) }

// A tube has gas at rest on both sides of a diaphragm, at the higher pressure on the left. When that bursts, a rarefaction
// runs to the left, and a shock to the right with a contact behind it.
type tube struct{ left, right state }

// LeftDensity and RightDensity are those with which the gas starts, on the side of the origin and on the other.
const LeftDensity, RightDensity = 1.0, 0.125

// sod is the tube of G. A. Sod, J. Comput. Phys. 27 (1978).
var sod = tube{left: state{density: LeftDensity, pressure: 1}, right: state{density: RightDensity, pressure: 0.1}}

// expanded returns the gas on the left once its pressure has fallen to p.
func (t tube) expanded(p float64) state {
	ratio := p / t.left.pressure
	speed := 2 * t.left.soundSpeed() / (gamma - 1) * (1 - math.Pow(ratio, (gamma-1)/(2*gamma)))
	return state{t.left.density * math.Pow(ratio, 1/gamma), speed, p}
}

// shocked returns the gas on the right once a shock has raised its pressure to p, by the conditions of Rankine and Hugoniot.
func (t tube) shocked(p float64) state {
	const m = (gamma - 1) / (gamma + 1)
	r := t.right
	density := r.density * (p + m*r.pressure) / (m*p + r.pressure)
	return state{density, math.Sqrt((p - r.pressure) * (1/r.density - 1/density)), p}
}

// contact returns the gas on each side of the contact. They have one pressure, at which they also have one velocity.
func (t tube) contact() (left, right state) {
	lo, hi := t.right.pressure, t.left.pressure
	for p := (lo + hi) / 2; lo < p && p < hi; p = (lo + hi) / 2 {
		if t.expanded(p).velocity > t.shocked(p).velocity {
			lo = p
		} else {
			hi = p
		}
	}
	return t.expanded(lo), t.shocked(lo)
}

// at returns the exact solution, which depends only on the distance from the diaphragm divided by the time.
func (t tube) at(speed float64) state {
	left, right := t.contact()
	switch c := t.left.soundSpeed(); {
	case speed < -c:
		return t.left
	case speed < left.velocity-left.soundSpeed():
		local := (2*c - (gamma-1)*speed) / (gamma + 1) // the speed of sound
		return t.expanded(t.left.pressure * math.Pow(local/c, 2*gamma/(gamma-1)))
	case speed < left.velocity:
		return left
	case speed < right.velocity*right.density/(right.density-t.right.density):
		return right
	}
	return t.right
}
