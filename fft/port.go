package fft

import "github.com/grainhpc/grain/hint"

// A line is the elements along the axis that is being transformed, at one index of all the other dimensions.
// Those dimensions are the batch.

// maxBatch is the rank of a batch. A view gives it seven dimensions, and each split of a long line one more.
const maxBatch = 16

// A form says how the complex values of a line are stored.
type form uint8

const (
	complexes form = iota
	reals          // only the real parts
	pairs          // as twice as many reals
	hermitian      // only the first half of an odd number, whose conjugates are the rest
)

// A port is where a kernel reads its lines, or writes them.
type port[F Real] struct {
	numbers elements[number[F]] // if the elements are complex
	reals   elements[F]         // if they are real
	form    form
	count   int           // the elements of a line. Any beyond read as zero, and are not written
	step    int           // between those
	strides [maxBatch]int // between lines
	swap    bool          // the parts of each value are exchanged
	scaled  bool          // each value that is written is multiplied by scale
	scale   F

	unitStep, unitStride bool // step is 1, and strides[0] is
}

// isPlain reports whether the port holds n complex values, and no fewer.
func (p *port[F]) isPlain(n int) bool { return p.form == complexes && p.count >= n }

// fix makes constants of what selects the code for an access.
func (p *port[F]) fix() {
	p.form, p.swap, p.scaled = hint.Const(p.form), hint.Const(p.swap), hint.Const(p.scaled)
	if hint.Const(p.unitStep) {
		p.step = 1
	}
	if hint.Const(p.unitStride) {
		p.strides[0] = 1
	}
}

// reach returns the number of a line's values that are stored, wholly or in part.
func (p *port[F]) reach() int {
	switch p.form {
	case pairs:
		return (p.count + 1) / 2
	case hermitian:
		return 2*p.count - 1
	}
	return p.count
}

// An index is a place in a line, which is known to be from lo up to hi. Where those are constants, they settle most comparisons.
type index struct{ at, lo, hi int }

func (j index) below(n int) bool { return j.hi <= n || j.lo < n && j.at < n }

// The offsets below are within the views, since a port's steps, strides and counts are those of a view on the same memory.

func (p *port[F]) number(line, j int) *number[F] { return p.numbers.at(line + j*p.step) }

func (p *port[F]) real(line, j int) *F { return p.reals.at(line + j*p.step) }

// load returns value j of the line that starts at an offset.
func (p *port[F]) load(line int, j index) (z number[F]) {
	switch {
	case !j.below(p.reach()):
	case p.form == reals:
		z.re = *p.real(line, j.at)
	case p.form == pairs:
		z.re = *p.real(line, 2*j.at)
		if j.below(p.count / 2) {
			z.im = *p.real(line, 2*j.at+1)
		}
	case p.form == hermitian && !j.below(p.count):
		z = p.number(line, p.reach()-j.at).conjugate()
	default:
		z = *p.number(line, j.at)
		if p.form == hermitian && j.below(1) {
			z.im = 0
		}
	}
	if p.swap {
		return z.swapped()
	}
	return z
}

// store sets value k of the line that starts at an offset.
func (p *port[F]) store(line int, k index, z number[F]) {
	if p.swap {
		z = z.swapped()
	}
	if p.scaled {
		z = z.scaled(p.scale)
	}
	switch {
	case !k.below(p.reach()):
	case p.form == reals:
		*p.real(line, k.at) = z.re
	case p.form == pairs:
		*p.real(line, 2*k.at) = z.re
		if k.below(p.count / 2) {
			*p.real(line, 2*k.at+1) = z.im
		}
	default:
		*p.number(line, k.at) = z
	}
}
