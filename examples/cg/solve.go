package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/mpi"
	"github.com/grainhpc/grain/mtx"
	"github.com/grainhpc/grain/sparse"
)

// tolerance is the norm of the residual, relative to that of b, at which the solver stops.
const tolerance = 1e-8

var errNotDefinite = errors.New("the matrix is not positive definite")

type vector = grain.View1[float64]

// A system is this rank's rows of A·x = b, with the vectors that solving it needs.
type system struct {
	solver
	a              *sparse.Matrix[float64]
	diagonal, b, x vector
	r, p, ap       vector  // the residual, the search direction and A·p
	operand        *shared // of which p is this rank's part
}

func newSystem(on solver, m *mtx.CSR[float64], b []float64) (*system, error) {
	operand, err := newShared(on.world, on.space, m)
	if err != nil {
		return nil, err
	}
	lo, hi := mpi.Block(m.Rows, on.world.Size(), on.world.Rank())
	s, space := &system{solver: on, operand: operand, p: operand.all.Slice(0, lo, hi)}, on.space
	var errs [6]error
	s.a, errs[0] = sparse.FromCSR(space, m.Cols, m.RowStart[lo:hi+1], m.Col, m.Values, forms[on.how])
	s.diagonal, errs[1] = grain.Upload(space, "diagonal", diagonal(m)[lo:hi])
	s.b, errs[2] = grain.Upload(space, "b", b[lo:hi])
	s.x, errs[3] = grain.NewView1[float64](space, "x", hi-lo)
	s.r, errs[4] = grain.NewView1[float64](space, "r", hi-lo)
	s.ap, errs[5] = grain.NewView1[float64](space, "Ap", hi-lo)
	return s, cmp.Or(errs[:]...)
}

// multiply sets ap to A·p.
func (s *system) multiply() error {
	if err := s.operand.exchange(); err != nil {
		return err
	}
	return s.a.Mul(s.space, s.ap, s.operand.all)
}

// sum adds a term for each row of every rank.
func (s *system) sum(label string, term func(i int) float64) (float64, error) {
	sum := grain.Sum[float64]()
	if s.exact {
		sum = grain.ExactSum[float64]()
	}
	return mpi.Reduce(s.world, s.space, s.x.Range().Label(label), sum, term)
}

// norms holds r·r, which says when to stop, and r·z, where z is r divided by the diagonal.
type norms struct{ rr, rz float64 }

var sumNorms = grain.NewReducer(norms{}, func(a, b norms) norms { return norms{a.rr + b.rr, a.rz + b.rz} })

// measure calls update for each row, which sets that element of r and returns its terms.
// One pass gives both norms, unless the sums are exact.
func (s *system) measure(label string, update func(i int) norms) (n norms, err error) {
	if !s.exact {
		return mpi.Reduce(s.world, s.space, s.x.Range().Label(label), sumNorms, update)
	}
	if n.rr, err = s.sum(label, func(i int) float64 { return update(i).rr }); err != nil {
		return n, err
	}
	r, d := s.r, s.diagonal
	n.rz, err = s.sum("r·z", func(i int) float64 { return r.At(i) * r.At(i) / d.At(i) })
	return n, err
}

// solve iterates from x = 0. It returns the number of updates of x, and the norm of b − A·x relative to that of b.
func (s *system) solve() (iterations int, residual float64, err error) {
	space, d, b, x, r, p, ap := s.space, s.diagonal, s.b, s.x, s.r, s.p, s.ap

	now, err := s.measure("start", func(i int) norms {
		ri := b.At(i)
		zi := ri / d.At(i)
		x.Set(i, 0)
		r.Set(i, ri)
		p.Set(i, zi)
		return norms{ri * ri, ri * zi}
	})
	if err != nil {
		return 0, 0, err
	}
	bNorm := math.Sqrt(now.rr)
	if !(bNorm > 1e-140 && bNorm < 1e140) {
		return 0, 0, fmt.Errorf("the right-hand side has norm %g, too near the limits of float64: scale the matrix", bNorm)
	}

	// Exact arithmetic would finish in one iteration for each row. Rounding can take several times that.
	limit := 10*s.a.Cols() + 100
	for iterations < limit {
		if err := s.multiply(); err != nil {
			return 0, 0, err
		}
		curvature, err := s.sum("dot", func(i int) float64 { return p.At(i) * ap.At(i) })
		if err != nil {
			return 0, 0, err
		}
		if !(curvature > 0) {
			return 0, 0, fmt.Errorf("%w: p·A·p is %g in iteration %d", errNotDefinite, curvature, iterations+1)
		}

		alpha := now.rz / curvature
		next, err := s.measure("step", func(i int) norms {
			*x.Ptr(i) += alpha * p.At(i)
			ri := r.At(i) - alpha*ap.At(i)
			r.Set(i, ri)
			return norms{ri * ri, ri * ri / d.At(i)}
		})
		if err != nil {
			return 0, 0, err
		}
		iterations++
		if math.Sqrt(next.rr) < tolerance*bNorm {
			norm, err := s.residualNorm()
			return iterations, norm / bNorm, err
		}

		beta := next.rz / now.rz
		now = next
		err = grain.For(space, x.Range().Label("turn"), func(i int) {
			p.Set(i, r.At(i)/d.At(i)+beta*p.At(i))
		})
		if err != nil {
			return 0, 0, err
		}
	}
	return 0, 0, fmt.Errorf("%w, or is too ill-conditioned: no convergence in %d iterations", errNotDefinite, limit)
}

// residualNorm computes b − A·x afresh, since rounding makes r drift from it. It overwrites p.
func (s *system) residualNorm() (float64, error) {
	b, ax := s.b, s.ap
	if err := grain.Copy(s.space, s.p, s.x); err != nil {
		return 0, err
	}
	if err := s.multiply(); err != nil {
		return 0, err
	}
	squares, err := s.sum("residual", func(i int) float64 {
		ri := b.At(i) - ax.At(i)
		return ri * ri
	})
	return math.Sqrt(squares), err
}
