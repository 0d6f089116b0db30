package main

import (
	"cmp"
	"fmt"

	"github.com/grainhpc/grain"
)

const (
	mgSeed generator = 314159265

	mgCycles  = 4
	mgCharges = 10 // of each sign
)

type mgClass struct {
	side int
	norm float64 // of the last residual
}

var mgClasses = map[string]problem{
	"S": mgClass{32, 0.5307707005734e-04},
	"W": mgClass{128, 0.6467329375339e-05},
	"A": mgClass{256, 0.2433365309069e-05},
}

func (c mgClass) String() string { return fmt.Sprintf("MG, %d³ points", c.side) }

// mg is the "multigrid" benchmark: V-cycles on A·u = v, in a periodic cube.
type mg struct {
	mgClass
	levels []level // from the finest, whose u is the solution, to that of side 2
}

// A level improves u towards A·u = v. Below the finest, v is the residual of the level above, and shares r's memory.
type level struct{ u, v, r field }

func (c mgClass) prepare(space *grain.Space) (benchmark, error) {
	m := &mg{mgClass: c}
	for n := c.side; n >= 2; n /= 2 {
		u, errU := newField(space, "u", n)
		r, errR := newField(space, "r", n)
		if err := cmp.Or(errU, errR); err != nil {
			return nil, err
		}
		m.levels = append(m.levels, level{u: u, v: r, r: r})
	}
	top := &m.levels[0]
	var err error
	if top.v, err = charges(space, c.side); err != nil {
		return nil, err
	}
	return m, cmp.Or(m.round(0), m.round(1))
}

// charges returns a field that is +1 at the points with the largest random numbers, −1 at those with the smallest, and else 0.
func charges(space *grain.Space, n int) (field, error) {
	v, errV := newField(space, "v", n)
	numbers, errN := grain.NewView1[float64](space, "numbers", n*n*n)
	if err := cmp.Or(errV, errN); err != nil {
		return v, err
	}
	defer numbers.Free()
	err := grain.For(space, grain.Range(0, n*n).Label("numbers"), func(row int) {
		random := mgSeed.skip(row * n)
		for k := range n {
			numbers.Set(row*n+k, random.next())
		}
	})
	if err != nil {
		return v, err
	}
	for range mgCharges {
		found, err := grain.Reduce(space, numbers.Range().Label("extremes"), grain.MinMaxLoc[float64](), func(s int) grain.Extremes[grain.Loc[float64]] {
			at := grain.Loc[float64]{Value: numbers.At(s), Index: s}
			return grain.Extremes[grain.Loc[float64]]{Min: at, Max: at}
		})
		if err != nil {
			return v, err
		}
		err = grain.For(space, grain.Range(0, 1).Label("charge"), func(int) {
			for sign, s := range [...]int{found.Min.Index, found.Max.Index} {
				v.Set(1+s/(n*n), 1+s/n%n, 1+s%n, float64(2*sign-1))
				numbers.Set(s, 0.5) // no longer an extreme
			}
		})
		if err != nil {
			return v, err
		}
	}
	return v, nil
}

func (m *mg) work() (int, float64) { return mgCycles, 58 * mgCycles * float64(m.side*m.side*m.side) }

func (m *mg) round(r int) error {
	top := m.levels[0]
	if r == 0 {
		if err := cmp.Or(top.u.clear(), top.r.setResidual(top.v, top.u)); err != nil {
			return err
		}
	}
	return cmp.Or(cycle(m.levels), top.r.setResidual(top.v, top.u))
}

// cycle improves u on the first of the levels, where r is its residual.
func cycle(levels []level) error {
	fine := levels[0]
	if len(levels) == 1 {
		return fine.u.smooth(fine.r)
	}
	coarse := levels[1]
	return cmp.Or(
		coarse.r.restrict(fine.r),
		coarse.u.clear(),
		cycle(levels[1:]),
		fine.u.addProlonged(coarse.u),
		fine.r.setResidual(fine.v, fine.u),
		fine.u.smooth(fine.r),
	)
}

func (m *mg) results() ([]result, error) {
	norm, err := m.levels[0].r.norm()
	return []result{approximately("norm of the residual", norm, m.norm)}, err
}
