package record

import (
	"errors"
	"math"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/internal/run/wavefront"
)

// A tiledCase makes some views, and returns launches on them and what to compare afterwards.
type tiledCase func(s *grain.Space) (launches func(*grain.Space) error, results func() []float64)

var tiledCases = []struct {
	name      string
	cache     int
	make      tiledCase
	explained string // a regular expression, for three threads
}{
	{"dot", 2 << 20, sumAfterUpdates(grain.Sum[float64]()), `1 to 3 \(.*"sum"\): tiled together.*cannot join, since it needs elements`},
	{"single", 1 << 20, sumAfterUpdates(grain.Sum[float32]()), `1 to 3 \(.*"sum"\): tiled together`},
	{"max", 2 << 20, sumAfterUpdates(grain.Max[float64]()), `1 to 3 \(.*"sum"\): tiled together`},
	{"residuals", 2 << 20, residuals, `1 to 10 \("relax", "residual"\): tiled together`},
	{"finally", 2 << 20, finallyReadsAView, `1 to 2 \("halve"\): tiled together.*\n3 \("sum"\): not tiled.*\n4 \("scan"\): not tiled, since it is not a For or a ReduceInto`},
	{"cube", 512 << 10, cube, `1 to 7 \("step", "damp", "face"\): tiled together.*with a strip of each plane`},
}

// uneven returns a number of which sums in different orders round differently.
func uneven(i int) float64 { return float64(i*7919%1013-500) / 7 * float64(1+i%5*1000) }

func scalars[T float32 | float64](all ...grain.View0[T]) (values []float64) {
	for _, v := range all {
		values = append(values, float64(must(v.Download())[0]))
	}
	return values
}

func filled[T float32 | float64](s *grain.Space, n int) grain.View1[T] {
	v := must(grain.NewView1[T](s, "v", n))
	return must(v, grain.For(s, v.Range(), func(i int) { v.Set(i, T(uneven(i))) }))
}

// sumAfterUpdates has a sum between launches that write its terms, and one that reads its result.
func sumAfterUpdates[T float32 | float64](sum grain.Reducer[T]) tiledCase {
	return func(s *grain.Space) (func(*grain.Space) error, func() []float64) {
		const n = 300_007
		x, y, total, next := filled[T](s, n), filled[T](s, n), must(grain.NewView0[T](s, "total")), must(grain.NewView0[T](s, "next"))
		weights := []T{0.3, 0.7}
		return func(s *grain.Space) error {
			return errors.Join(
				grain.For(s, x.Range(), func(i int) { x.Set(i, x.At(i)+weights[i&1]*y.At(i)) }),
				grain.For(s, grain.Range(1, n), func(i int) { y.Set(i, 0.9*y.At(i)-0.1*x.At(i-1)) }),
				grain.ReduceInto(s, grain.Range(3, n).Label("sum"), sum, total, func(i int) T { return x.At(i) * y.At(i) }),
				grain.For(s, x.Range(), func(i int) { x.Set(i, x.At(i)+1e-15*total.At()) }),
				grain.ReduceInto(s, x.Range(), sum, next, func(i int) T { return x.At(i) }),
			)
		}, func() []float64 { return scalars(total, next) }
	}
}

// residuals has more reductions than a recording has workspaces, whose shares are not whole numbers of rows. Each one's terms are overwritten next.
func residuals(s *grain.Space) (func(*grain.Space) error, func() []float64) {
	const rows, columns = 1201, 211
	u, v := must(grain.NewView2[float64](s, "u", rows, columns)), must(grain.NewView2[float64](s, "v", rows, columns))
	must(u, grain.For2(s, u.Range(), func(i, j int) { u.Set(i, j, uneven(i*columns+j)) }))
	var norms []grain.View0[float64]
	for range 10 {
		norms = append(norms, must(grain.NewView0[float64](s, "norm")))
	}
	inside := grain.MDRange([2]int{1, 1}, [2]int{rows - 1, columns - 1})
	step := func(s *grain.Space, to, from grain.View2[float64], norm grain.View0[float64]) error {
		return errors.Join(
			grain.For2(s, inside.Label("relax"), func(i, j int) { to.Set(i, j, 0.3*(from.At(i-1, j)+from.At(i+1, j)+from.At(i, j-1))) }),
			grain.ReduceInto(s, inside.Label("residual"), grain.Sum[float64](), norm, func(p [2]int) float64 {
				return math.Abs(to.At(p[0], p[1]) - from.At(p[0], p[1]+1))
			}),
		)
	}
	return func(s *grain.Space) (err error) {
		for pair := range slices.Chunk(norms, 2) {
			err = errors.Join(err, step(s, v, u, pair[0]), step(s, u, v, pair[1]))
		}
		return err
	}, func() []float64 { return append(scalars(norms...), must(u.Download())...) }
}

// finallyReadsAView has a reduction whose last step, and not its body, reads what the launches before it write.
func finallyReadsAView(s *grain.Space) (func(*grain.Space) error, func() []float64) {
	const n = 300_000
	x, y, total := filled[float64](s, n), filled[float64](s, n), must(grain.NewView0[float64](s, "total"))
	scaled := grain.Sum[float64]().Finally(func(sum float64) float64 { return sum * x.At(n/3) })
	halve := func(i int) { x.Set(i, x.At(i)/2+y.At(i)) }
	return func(s *grain.Space) error {
		return errors.Join(
			grain.For(s, x.Range().Label("halve"), halve), grain.For(s, x.Range().Label("halve"), halve),
			grain.ReduceInto(s, y.Range().Label("sum"), scaled, total, func(i int) float64 { return y.At(i) }),
			grain.ScanInto(s, grain.Range(0, 4).Label("scan"), grain.Sum[float64](), total, func(int) float64 { return total.At() }, func(int, float64, float64) {}),
		)
	}, func() []float64 { return scalars(total) }
}

// cube has stencils on planes that strips do not divide evenly, a launch whose loops fold into one, a face, and a sum.
func cube(s *grain.Space) (func(*grain.Space) error, func() []float64) {
	const planes, rows, columns = 70, 39, 21
	newCube := func() grain.View3[float64] { return must(grain.NewView3[float64](s, "u", planes, rows, columns)) }
	u, v, total := newCube(), newCube(), must(grain.NewView0[float64](s, "total"))
	must(u, grain.For3(s, u.Range(), func(i, j, k int) { u.Set(i, j, k, uneven((i*rows+j)*columns+k)) }))
	inside := grain.MDRange([3]int{1, 1, 1}, [3]int{planes - 1, rows - 1, columns - 1})
	step := func(s *grain.Space, to, from grain.View3[float64]) error {
		return grain.For3(s, inside.Label("step"), func(i, j, k int) {
			to.Set(i, j, k, 0.2*(from.At(i-1, j, k)+from.At(i+1, j, k)+from.At(i, j-1, k)+from.At(i, j+1, k+1)+to.At(i, j, k)))
		})
	}
	return func(s *grain.Space) error {
		return errors.Join(
			step(s, v, u), step(s, u, v),
			grain.For3(s, u.Range().Label("damp"), func(i, j, k int) { u.Set(i, j, k, 0.9*u.At(i, j, k)+0.1*v.At(i, j, k)) }),
			step(s, v, u),
			grain.For2(s, grain.MDRange([2]int{}, [2]int{planes, columns}).Label("face"), func(i, k int) { v.Set(i, 0, k, v.At(i, rows-2, k)) }),
			step(s, u, v), step(s, v, u),
			grain.ReduceInto(s, inside, grain.Sum[float64](), total, func(p [3]int) float64 { return v.At(p[0]+1, p[1], p[2]) - v.At(p[0], p[1]-1, p[2]) }),
		)
	}, func() []float64 { return slices.Concat(scalars(total), must(u.Download()), must(v.Download())) }
}

func openCompiled(t *testing.T, name string) *grain.Space {
	s := must(grain.Open(name))
	t.Cleanup(func() { check(t, s.Close()) })
	if !s.Capabilities().Compiled {
		t.Skip("only compiled kernels are tiled")
	}
	return s
}

func TestBandsKeepTheBits(t *testing.T) {
	defer func(usual int) { wavefront.MostCache = usual }(wavefront.MostCache)
	for _, name := range []string{"serial", "threads:2", "threads:3", "threads:8"} {
		s := openCompiled(t, name)
		for _, c := range tiledCases {
			t.Run(name+"/"+c.name, func(t *testing.T) {
				wavefront.MostCache = c.cache
				launches, want := c.make(s)
				recorded, got := c.make(s)
				recording := must(grain.Record(s, recorded))
				defer recording.Free()
				for replay := range 3 {
					check(t, errors.Join(launches(s), recording.Replay()))
					if !slices.Equal(got(), want()) {
						t.Fatalf("replay %d differs from the launches", replay)
					}
				}
			})
		}
	}
}

func TestBandsAreExplained(t *testing.T) {
	openCompiled(t, "threads:3")
	cmd := exec.Command(os.Args[0], "-test.run=^TestBandsKeepTheBits$/^threads:3$")
	cmd.Env = append(os.Environ(), "GRAIN_EXPLAIN=1", "GRAIN_TEST_CROSS=")
	out, err := cmd.CombinedOutput()
	check(t, err)
	recordings := strings.Split(string(out), "=== recording of")[1:]
	if len(recordings) != len(tiledCases) {
		t.Fatalf("%d recordings are explained, want %d", len(recordings), len(tiledCases))
	}
	for i, c := range tiledCases {
		if text, _, _ := strings.Cut(recordings[i], "\n\n"); !regexp.MustCompile(c.explained).MatchString(text) {
			t.Errorf("%s: the explanation does not match %s:%s", c.name, c.explained, text)
		}
	}
}

func TestBandsShareTheCopyOfACapture(t *testing.T) {
	const n, bytes = 4 << 20, 32 << 20
	s, table := openCompiled(t, "threads:2"), make([]float64, n)
	x := zeros(s, "x", n)
	launch := func(s *grain.Space) error { return grain.For(s, x.Range(), func(i int) { *x.Ptr(i) += table[i] }) }
	live := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	table[n-1] = 3
	before := live()
	recording := must(grain.Record(s, func(s *grain.Space) error { return errors.Join(launch(s), launch(s)) }))
	defer recording.Free()
	if kept := live() - before; kept > 3*bytes {
		t.Errorf("two launches keep %d bytes, want about %d each", kept, bytes)
	}
	table[n-1] = 100
	check(t, recording.Replay())
	holds(t, x.Slice(0, n-2, n), 0, 6)
	runtime.KeepAlive(table)
}
