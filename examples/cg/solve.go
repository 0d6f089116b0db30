package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/mtx"
	"github.com/grainhpc/grain/sparse"
)

// tolerance is the norm of the residual, relative to that of b, at which the solver stops.
const tolerance = 1e-8

var errNotDefinite = errors.New("the matrix is not positive definite")

type vector = grain.View1[float64]

func dot(space *grain.Space, x, y vector) (float64, error) {
	return grain.Reduce(space, x.Range().Label("dot"), grain.Sum[float64](), func(i int) float64 {
		return x.At(i) * y.At(i)
	})
}

// A system is A·x = b, with the vectors that solving it needs.
type system struct {
	space          *grain.Space
	a              *sparse.Matrix[float64]
	diagonal, b, x vector
	r, p, ap       vector // the residual, the search direction and A·p
}

func newSystem(space *grain.Space, m *mtx.CSR[float64], b []float64, how product) (*system, error) {
	s := &system{space: space}
	var errs [7]error
	s.a, errs[0] = sparse.FromCSR(space, m.Cols, m.RowStart, m.Col, m.Values, forms[how])
	s.diagonal, errs[1] = grain.Upload(space, "diagonal", diagonal(m))
	s.b, errs[2] = grain.Upload(space, "b", b)
	s.x, errs[3] = grain.NewView1[float64](space, "x", m.Rows)
	s.r, errs[4] = grain.NewView1[float64](space, "r", m.Rows)
	s.p, errs[5] = grain.NewView1[float64](space, "p", m.Rows)
	s.ap, errs[6] = grain.NewView1[float64](space, "Ap", m.Rows)
	return s, cmp.Or(errs[:]...)
}

// norms holds r·r, which says when to stop, and r·z, where z is r divided by the diagonal.
// One pass over r gives both.
type norms struct{ rr, rz float64 }

var sumNorms = grain.NewReducer(norms{}, func(a, b norms) norms { return norms{a.rr + b.rr, a.rz + b.rz} })

// solve iterates from x = 0. It returns the number of updates of x, and the norm of b − A·x relative to that of b.
func (s *system) solve() (iterations int, residual float64, err error) {
	space, d, b, x, r, p, ap := s.space, s.diagonal, s.b, s.x, s.r, s.p, s.ap
	rows := x.Range()

	now, err := grain.Reduce(space, rows.Label("start"), sumNorms, func(i int) norms {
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
	limit := 10*x.Len() + 100
	for iterations < limit {
		if err := s.a.Mul(space, ap, p); err != nil {
			return 0, 0, err
		}
		curvature, err := dot(space, p, ap)
		if err != nil {
			return 0, 0, err
		}
		if !(curvature > 0) {
			return 0, 0, fmt.Errorf("%w: p·A·p is %g in iteration %d", errNotDefinite, curvature, iterations+1)
		}

		alpha := now.rz / curvature
		next, err := grain.Reduce(space, rows.Label("step"), sumNorms, func(i int) norms {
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
		err = grain.For(space, rows.Label("turn"), func(i int) {
			p.Set(i, r.At(i)/d.At(i)+beta*p.At(i))
		})
		if err != nil {
			return 0, 0, err
		}
	}
	return 0, 0, fmt.Errorf("%w, or is too ill-conditioned: no convergence in %d iterations", errNotDefinite, limit)
}

// residualNorm computes b − A·x afresh, since rounding makes r drift from it.
func (s *system) residualNorm() (float64, error) {
	b, ax := s.b, s.ap
	if err := s.a.Mul(s.space, ax, s.x); err != nil {
		return 0, err
	}
	squares, err := grain.Reduce(s.space, b.Range().Label("residual"), grain.Sum[float64](), func(i int) float64 {
		ri := b.At(i) - ax.At(i)
		return ri * ri
	})
	return math.Sqrt(squares), err
}
