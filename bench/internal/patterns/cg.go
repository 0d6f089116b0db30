package patterns

import (
	"errors"
	"math"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/bench/internal/harness"
)

func init() { harness.Register("cg", cg) }

const (
	cgIterations = 20
	// With this diagonal the condition number is below 25, and 20 iterations leave at most 0.3% of the residual.
	cgDiagonal = 6.5
)

// cg measures whole solves by conjugate gradients: a large one, and one so small that launches take most of its time.
// Each is also recorded.
func cg(b *harness.Bench) {
	large := newPoisson(b, harness.Size(b, 128, 256, 23))
	n := large.x.Len()
	large.measure(b, "cg_large", "cg_large_recorded", cgIterations*(12*large.value.Len()+92*n)+32*n, "GB/s", func(solve func() error) float64 {
		return b.TimePrepared(harness.Size(b, 5, 5, 1), func() error { return nil }, solve)
	})
	small := newPoisson(b, harness.Size(b, 6, 16, 7))
	small.measure(b, "cg_small", "cg_recorded", 0, "-", func(solve func() error) float64 { return b.TimeEach(50, solve) })
}

// measure reports two rows: a solve that waits for each dot product, and a recorded one. time returns the seconds that a solve takes.
func (m *poisson) measure(b *harness.Bench, launched, recorded string, work int, unit string, time func(solve func() error) float64) {
	var residual float64
	t := time(func() (err error) {
		residual, err = m.solve(b.Space)
		return err
	})
	b.Report(launched, t, work, unit, m.solved(residual))

	scalars, last := harness.Must(grain.NewView1[float64](b.Space, "scalars", 3)), make([]float64, 3)
	recording := harness.Must(grain.Record(b.Space, func(s *grain.Space) error { return m.solveOnDevice(s, scalars) }))
	defer recording.Free()
	harness.Check(grain.Fill(b.Space, m.x, -7.0))
	t = time(func() error {
		harness.Check(recording.Replay())
		return grain.Copy(b.Space, grain.Wrap1(last), scalars) // as the other does, it ends by knowing the residual
	})
	b.Report(recorded, t, work, unit, m.solved(last[cgIterations%2]))
}

// A poisson is the system A·x = b of a seven-point stencil on a cube, in compressed sparse row form.
type poisson struct {
	side           int
	start, column  grain.View1[int32]
	value          grain.View1[float64]
	b, x, r, p, ap grain.View1[float64]
}

// stencilRow calls f for the entries of a row of A.
func stencilRow(side, row int, f func(column int, value float64)) {
	strides := [...]int{side * side, side, 1}
	for _, d := range strides {
		if row/d%side > 0 {
			f(row-d, -1)
		}
	}
	f(row, cgDiagonal)
	for k := range strides {
		if d := strides[2-k]; row/d%side < side-1 {
			f(row+d, -1)
		}
	}
}

func newPoisson(b *harness.Bench, side int) *poisson {
	n := side * side * side
	starts, columns, values := make([]int32, n+1), make([]int32, 0, 7*n), make([]float64, 0, 7*n)
	for row := range n {
		stencilRow(side, row, func(column int, value float64) {
			columns, values = append(columns, int32(column)), append(values, value)
		})
		starts[row+1] = int32(len(columns))
	}
	vector := func(label string) grain.View1[float64] {
		return harness.Must(grain.NewView1[float64](b.Space, label, n))
	}
	return &poisson{
		side:  side,
		start: harness.Must(grain.Upload(b.Space, "start", starts)), column: harness.Must(grain.Upload(b.Space, "column", columns)),
		value: harness.Must(grain.Upload(b.Space, "value", values)),
		b:     randomVector(b, "b", n, 1), x: vector("x"), r: vector("r"), p: vector("p"), ap: vector("Ap"),
	}
}

// begin, product and advance each do one element's part in a step, and return its term of a dot product.

func (m *poisson) begin(i int) float64 {
	b := m.b.At(i)
	m.x.Set(i, 0)
	m.r.Set(i, b)
	m.p.Set(i, b)
	return b * b
}

func (m *poisson) product(i int) float64 {
	sum := 0.0
	for e := int(m.start.At(i)); e < int(m.start.At(i+1)); e++ {
		sum += m.value.At(e) * m.p.At(int(m.column.At(e)))
	}
	m.ap.Set(i, sum)
	return sum * m.p.At(i)
}

func (m *poisson) advance(i int, alpha float64) float64 {
	*m.x.Ptr(i) += alpha * m.p.At(i)
	r := m.r.At(i) - alpha*m.ap.At(i)
	m.r.Set(i, r)
	return r * r
}

func (m *poisson) turn(i int, beta float64) { m.p.Set(i, m.r.At(i)+beta*m.p.At(i)) }

// solve returns the square of the residual.
func (m *poisson) solve(s *grain.Space) (float64, error) {
	rows, sum := m.x.Range(), grain.Sum[float64]()
	rr, err := grain.Reduce(s, rows, sum, m.begin)
	for k := 0; k < cgIterations && err == nil; k++ {
		pap, productErr := grain.Reduce(s, rows, sum, m.product)
		alpha := rr / pap
		next, advanceErr := grain.Reduce(s, rows, sum, func(i int) float64 { return m.advance(i, alpha) })
		beta := next / rr
		rr, err = next, errors.Join(productErr, advanceErr, grain.For(s, rows, func(i int) { m.turn(i, beta) }))
	}
	return rr, err
}

// solveOnDevice never waits. The square of the residual takes turns in the first two scalars.
func (m *poisson) solveOnDevice(s *grain.Space, scalars grain.View1[float64]) error {
	rows, sum, pap := m.x.Range(), grain.Sum[float64](), scalars.Index(0, 2)
	err := grain.ReduceInto(s, rows, sum, scalars.Index(0, 0), m.begin)
	for k := 0; k < cgIterations && err == nil; k++ {
		rr, next := scalars.Index(0, k%2), scalars.Index(0, 1-k%2)
		err = errors.Join(
			grain.ReduceInto(s, rows, sum, pap, m.product),
			grain.ReduceInto(s, rows, sum, next, func(i int) float64 { return m.advance(i, rr.At()/pap.At()) }),
			grain.For(s, rows, func(i int) { m.turn(i, next.At()/rr.At()) }))
	}
	return err
}

// solved checks x against the theory: its residual is the one claimed, is within the method's bound, and is orthogonal to it.
func (m *poisson) solved(claimed float64) bool {
	x := harness.Must(m.x.Download())
	n, r := len(x), make([]float64, len(x))
	rr := total(n, func(i int) float64 {
		r[i] = harness.Uniform(1, i)
		stencilRow(m.side, i, func(column int, value float64) { r[i] -= value * x[column] })
		return r[i] * r[i]
	})
	bb := total(n, func(i int) float64 { return harness.Uniform(1, i) * harness.Uniform(1, i) })
	xr := total(n, func(i int) float64 { return x[i] * r[i] })
	return math.Abs(math.Sqrt(rr)-math.Sqrt(claimed)) <= 1e-11*math.Sqrt(bb) && rr <= 1e-5*bb && math.Abs(xr) <= 1e-9*bb
}
