package kernels

import (
	"math"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/bench/internal/harness"
)

// A source gives numbers in an interval as a pure function of a label and of up to three indices, whatever a view's layout.
type source struct {
	stream    int
	lo, width float64
}

func newSource(label string, lo, hi float64) source {
	stream := 0
	for _, c := range label {
		stream = (31*stream + int(c)) % 1000003
	}
	return source{stream, lo, hi - lo}
}

// noise is uniformly random.
func (s source) noise(i, j, k int) float64 {
	return s.lo + s.width*harness.Uniform(s.stream, i+j<<32+k<<48)
}

// wave is smooth, for kernels whose branches would be far less predictable on noise than in a simulation.
func (s source) wave(i, j int) float64 {
	return s.lo + s.width*(0.5+0.5*math.Sin(float64(s.stream%100)+0.03*float64(i)+0.05*float64(j)))
}

func zeros1[T any](b *harness.Bench, label string, n int) grain.View1[T] {
	return harness.Must(grain.NewView1[T](b.Space, label, n))
}

func zeros2[T any](b *harness.Bench, label string, n0, n1 int, layout ...grain.Layout) grain.View2[T] {
	return harness.Must(grain.NewView2[T](b.Space, label, n0, n1, layoutOrDefault(b, layout)))
}

func zeros3[T any](b *harness.Bench, label string, n0, n1, n2 int, layout ...grain.Layout) grain.View3[T] {
	return harness.Must(grain.NewView3[T](b.Space, label, n0, n1, n2, layoutOrDefault(b, layout)))
}

// layoutOrDefault returns the layout that a kernel asks for, or else the space's, which is also Kokkos's default.
func layoutOrDefault(b *harness.Bench, layout []grain.Layout) grain.Layout {
	if len(layout) > 0 {
		return layout[0]
	}
	return b.Space.Layout()
}

// tabulate1, tabulate2 and tabulate3 return a view of f's values.
func tabulate1[T any](b *harness.Bench, label string, n int, f func(i int) T) grain.View1[T] {
	v := zeros1[T](b, label, n)
	harness.Check(grain.For(b.Space, v.Range(), func(i int) { v.Set(i, f(i)) }))
	return v
}

func tabulate2[T any](b *harness.Bench, label string, n0, n1 int, f func(i, j int) T, layout ...grain.Layout) grain.View2[T] {
	v := zeros2[T](b, label, n0, n1, layout...)
	harness.Check(grain.For2(b.Space, v.Range(), func(i, j int) { v.Set(i, j, f(i, j)) }))
	return v
}

func tabulate3[T any](b *harness.Bench, label string, n0, n1, n2 int, f func(i, j, k int) T, layout ...grain.Layout) grain.View3[T] {
	v := zeros3[T](b, label, n0, n1, n2, layout...)
	harness.Check(grain.For3(b.Space, v.Range(), func(i, j, k int) { v.Set(i, j, k, f(i, j, k)) }))
	return v
}

// random1, random2 and random3 return a view of noise in [lo, hi), and the function that gives its elements.
func random1[T grain.Number](b *harness.Bench, label string, n int, lo, hi float64) (grain.View1[T], func(i int) T) {
	s := newSource(label, lo, hi)
	f := func(i int) T { return T(s.noise(i, 0, 0)) }
	return tabulate1(b, label, n, f), f
}

func random2[T grain.Number](b *harness.Bench, label string, n0, n1 int, lo, hi float64, layout ...grain.Layout) (grain.View2[T], func(i, j int) T) {
	s := newSource(label, lo, hi)
	f := func(i, j int) T { return T(s.noise(i, j, 0)) }
	return tabulate2(b, label, n0, n1, f, layout...), f
}

func random3[T grain.Number](b *harness.Bench, label string, n0, n1, n2 int, lo, hi float64, layout ...grain.Layout) (grain.View3[T], func(i, j, k int) T) {
	s := newSource(label, lo, hi)
	f := func(i, j, k int) T { return T(s.noise(i, j, k)) }
	return tabulate3(b, label, n0, n1, n2, f, layout...), f
}

// smooth2 is random2 for a wave.
func smooth2(b *harness.Bench, label string, n0, n1 int, lo, hi float64) (grain.View2[float64], func(i, j int) float64) {
	f := newSource(label, lo, hi).wave
	return tabulate2(b, label, n0, n1, f), f
}

func sqrt32(x float32) float32 { return float32(math.Sqrt(float64(x))) }
