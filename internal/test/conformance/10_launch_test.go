package conformance

import (
	"math"
	"strings"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/internal/test/conformance/sample"
)

// The kernels here are written in the call and use next to nothing of Go: they are the first that a back end runs.

func TestSpaceDescribesItself(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		kind, _, _ := strings.Cut(strings.Fields(s.Name())[0], ":")
		if !strings.Contains(t.Name(), "/"+kind) {
			t.Errorf("the space calls itself %q", s.Name())
		}
		if s.Concurrency() < 1 || kind == "serial" && s.Concurrency() != 1 {
			t.Errorf("Concurrency() = %d", s.Concurrency())
		}
		equal(t, s.IsHost(), kind == "serial" || kind == "threads", "IsHost()")
		if s.IsHost() && s.Layout() != grain.LayoutRight || kind == "cuda" && s.Layout() != grain.LayoutLeft {
			t.Errorf("Layout() = %v", s.Layout())
		}
	})
}

func TestUploadAndDownload(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		for _, n := range []int{0, 1, 1000} {
			data := noise(n, 1<<40)
			v := upload(t, s, "v", data)
			clear(data)
			equal(t, download(t, v), noise(n, 1<<40), "%d elements", n)
		}
	})
}

func TestEmptyBody(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		must(t, wait(s, grain.For(s, grain.Range(0, 100), func(int) {})))
	})
}

func TestEachPointRunsOnce(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		for _, n := range append([]int{100_003}, lengths...) {
			v := zeros[int](t, s, "v", n+40)
			must(t, grain.For(s, grain.Range(0, n), func(i int) { *v.Ptr(i) += i + 1 }))
			equal(t, download(t, v), append(sequence(n + 1)[1:], make([]int, 40)...), "%d points", n)
		}
	})
}

func TestRangeBounds(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		const n = 77
		for _, lo := range []int{5, -30, -1000, math.MaxInt32 - 40, math.MinInt32 - 40, math.MaxUint32 - 40, math.MinInt, math.MaxInt - n} {
			v := zeros[int](t, s, "v", n)
			must(t, grain.For(s, grain.Range(lo, lo+n), func(i int) { *v.Ptr(i - lo) += i }))
			equal(t, download(t, v), tabulate(n, func(i int) int { return lo + i }), "from %d", lo)
		}
	})
}

func TestAxpyAndDot(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		for _, n := range lengths {
			x := upload(t, s, "x", tabulate(n, func(i int) float64 { return float64(i) }))
			y := upload(t, s, "y", tabulate(n, func(int) float64 { return 1 }))
			alpha := 6.0
			must(t, grain.For(s, x.Range(), func(i int) { *y.Ptr(i) += alpha * x.At(i) }))
			dot, err := grain.Reduce(s, x.Range(), grain.Sum[float64](), func(i int) float64 { return x.At(i) * y.At(i) })
			must(t, err)
			equal(t, dot, float64(n*(n-1)/2+(n-1)*n*(2*n-1)), "Σ i(1+6i) below %d", n)
		}
	})
}

func TestKernelInAnotherPackage(t *testing.T) {
	type count int32
	each(t, func(t *testing.T, s *grain.Space) {
		x, y := upload(t, s, "x", []count{1, 2, 1 << 30}), upload(t, s, "y", []count{10, 20, 30})
		must(t, sample.Axpy(s, 4, x, y))
		equal(t, download(t, y), []count{14, 28, 30}, "y")
	})
}
