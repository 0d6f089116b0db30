package fft

import (
	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/hint"
)

// A real line of even length is transformed as half as many complex values, which mirror then untangles.
// One of odd length is transformed as complex values with no imaginary parts.

// forwardReal transforms lines of n reals to n/2+1 frequencies.
func (a axis[F]) forwardReal(n int) error {
	if n%2 == 1 {
		return a.complex(n)
	}
	half := n / 2
	a.pairUp(&a.src)
	if done, err := a.mirroredInTiles(fromReals, half); done {
		return err
	}
	if err := a.between(a.src, a.dst.every(1, half), a.inPlace).complex(half); err != nil {
		return err
	}
	return a.between(a.dst, a.dst, true).mirrorAll(half, false)
}

// inverseReal is the inverse of forwardReal.
func (a axis[F]) inverseReal(n int) error {
	if n%2 == 1 {
		a.src.form = hermitian
		return a.inverse(n)
	}
	half := n / 2
	a.pairUp(&a.dst)
	a.dst.invert(half)
	if done, err := a.mirroredInTiles(toReals, half); done {
		return err
	}
	spare, release, err := a.temporary(a.space, half, &a.src)
	if err != nil {
		return err
	}
	defer release()
	if err := a.between(a.src, spare, false).mirrorAll(half, true); err != nil {
		return err
	}
	return a.between(spare, a.dst, false).complex(half)
}

// inverse runs an inverse complex transform of length n.
func (a axis[F]) inverse(n int) error {
	a.src.swap = true
	a.dst.invert(n)
	return a.complex(n)
}

// invert makes p the destination of an inverse transform of length n.
func (p *port[F]) invert(n int) { p.swap, p.scaled, p.scale = true, true, F(1/float64(n)) }

func (a axis[F]) mirroredInTiles(m method, half int) (done bool, err error) {
	if !isSmooth(half) || a.wastesLanes(half) {
		return false, nil
	}
	return a.inTiles(m, half, 0)
}

// pairUp makes a port of reals one of half as many complex values. Where it can, those are then moved whole.
func (b *batch[F]) pairUp(p *port[F]) {
	p.form = pairs
	whole := port[F]{count: p.count / 2, step: 1}
	for d, n := range b.extents[:b.rank] {
		if whole.strides[d] = p.strides[d] / 2; n > 1 && p.strides[d]%2 != 0 {
			return
		}
	}
	if p.step != 1 || p.count%2 != 0 {
		return
	}
	var err error
	if whole.numbers, err = paired(p.reals); err == nil {
		*p = whole
	}
}

// mirrorAll applies mirror to every line, in a launch of its own.
func (a axis[F]) mirrorAll(half int, back bool) error {
	type key struct{ half int }
	factors, err := grain.Cached(a.space, key{half}, func(s *grain.Space) (grain.View1[number[F]], error) {
		return uploadTable(s, "mirror factors", half, mirrorFactors[F](half))
	})
	if err != nil {
		return err
	}
	return a.each(a.space, a.label, half/2+1, func(b *batch[F], at place, j index) {
		mirror(j, half, factors.At(j.at), hint.Const(back),
			func(j index) number[F] {
				if !hint.Const(back) && j.at == half { // the spectrum of the pairs repeats
					j.at = 0
				}
				return *b.src.number(at.src, j.at)
			},
			func(j index, z number[F]) { b.dst.store(at.dst, j, z) })
	})
}
