package conformance

import (
	"fmt"
	"math/bits"
	"slices"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/internal/test/conformance/sample"
)

// A yard holds what the faulty kernels misuse.
type yard struct {
	v    grain.View1[int] // of 10
	m    grain.View2[int] // of 10 × 12
	host []int            // of length 5 and capacity 8
	none *point
	f    func(int) int
}

// Each misstep succeeds when k is 0, and fails when it is 1.
var missteps = []struct {
	name, reason, view string
	index, extent      []int
	step               func(y *yard, k int) int
}{
	{"At", "out of range", "v", []int{10}, []int{10}, func(y *yard, k int) int { return y.v.At(9 + k) }},
	{"Set", "out of range", "v", []int{-1}, []int{10}, func(y *yard, k int) int {
		if k != 0 {
			y.v.Set(-k, 1)
		}
		return 0
	}},
	{"unused Ptr", "out of range", "v", []int{1 << 32}, []int{10}, func(y *yard, k int) int { _ = y.v.Ptr(k << 32); return 0 }},
	{"column past its row", "out of range", "m", []int{0, 12}, []int{10, 12}, func(y *yard, k int) int { return y.m.At(0, 11+k) }},
	{"column before its row", "out of range", "m", []int{5, -1}, []int{10, 12}, func(y *yard, k int) int { return y.m.At(5, -k) }},
	{"part of a view", "out of range", "m", []int{3}, []int{3}, func(y *yard, k int) int { return y.m.Index(0, 1).Slice(0, 2, 5).At(2 + k) }},
	{"view chosen late", "out of range", "m", []int{50}, []int{12}, func(y *yard, k int) int { return choose(k == 0, y.v, y.m.Index(0, 0)).At(50 * k) }},
	{"Slice", "", "v", nil, nil, func(y *yard, k int) int { return y.v.Slice(0, 0, 10+k).Len() }},
	{"Step", "", "v", nil, nil, func(y *yard, k int) int { return y.v.Step(0, 1-k).Len() }},
	{"Index", "", "m", nil, nil, func(y *yard, k int) int { return y.m.Index(1, 11+k).Len() }},
	{"dimension", "", "m", nil, nil, func(y *yard, k int) int { return y.m.Extent(1 + k) }},
	{"slice", "out of range", "", []int{5}, []int{5}, func(y *yard, k int) int { return y.host[4+k] }},
	{"array", "out of range", "", []int{-3}, []int{4}, func(_ *yard, k int) int { return [4]int{1, 2, 3, k}[int8(253*k)] }},
	{"string", "out of range", "", []int{3}, []int{3}, func(_ *yard, k int) int { return int("abc"[2+k]) }},
	{"past capacity", "slice bounds", "", nil, nil, func(y *yard, k int) int { return len(y.host[:8+k]) }},
	{"crossed bounds", "slice bounds", "", nil, nil, func(y *yard, k int) int { return len(y.host[5+k:]) }},
	{"third bound", "slice bounds", "", nil, nil, func(y *yard, k int) int { return cap(y.host[0 : 3 : 3-k]) }},
	{"slice to array", "", "", nil, nil, func(y *yard, k int) int { return [5]int(y.host[k:])[0] }},
	{"division", "divide by zero", "", nil, nil, func(_ *yard, k int) int { return 7 / (1 - k) }},
	{"unused remainder", "divide by zero", "", nil, nil, func(_ *yard, k int) int { _ = 7 % uint8(255+k); return 0 }},
	{"in another package", "divide by zero", "", nil, nil, func(_ *yard, k int) int { return sample.Ratio(1, 1-k) }},
	{"in math/bits", "", "", nil, nil, func(_ *yard, k int) int { q, _ := bits.Div64(uint64(k), 0, 1); return int(q) }},
	{"in slices", "empty list", "", nil, nil, func(y *yard, k int) int { return slices.Max(y.host[:1-k]) }},
	{"shift", "negative shift", "", nil, nil, func(_ *yard, k int) int { return 1 << int8(127+k) }},
	{"local nil", "nil pointer", "", nil, nil, func(_ *yard, k int) int { return *choose(k == 0, &k, nil) }},
	{"captured nil", "nil pointer", "", nil, nil, func(y *yard, k int) int {
		if k != 0 {
			return int(y.none.Y)
		}
		return 0
	}},
	{"nil func", "nil pointer", "", nil, nil, func(y *yard, k int) int { return choose(k == 0, double, y.f)(k) }},
	{"type assertion", "", "", nil, nil, func(_ *yard, k int) int { return choose[any](k == 0, 1, 1.5).(int) }},
	{"panic", `100% "bad" */ \n`, "", nil, nil, func(_ *yard, k int) int {
		if k != 0 {
			panic(`100% "bad" */ \n`)
		}
		return 0
	}},
	{"first of two", "divide by zero", "", nil, nil, func(y *yard, k int) int {
		q := 1 / (1 - k)
		return y.v.At(q - 1)
	}},
	{"endless but for a failure", "out of range", "v", []int{10}, []int{10}, func(y *yard, k int) int {
		j := 0
		for y.v.At(j) < k {
			j++
		}
		return j
	}},
}

func TestFailures(t *testing.T) {
	tests := map[string]test{}
	for _, c := range missteps {
		tests[c.name] = func(t *testing.T, s *grain.Space) {
			plain := &yard{v: grain.Wrap1(make([]int, 10)), m: grain.Wrap2(make([]int, 120), 10, 12), host: make([]int, 5, 8)}
			_, at := panicOf(func() { c.step(plain, 1) })
			y := &yard{v: zeros[int](t, s, "v", 10), m: try(grain.NewView2[int](s, "m", 10, 12)).must(t), host: plain.host}
			const n = 1000
			step, label, out := c.step, "the "+c.name+` %d "kernel"`, zeros[int](t, s, "out", n)
			launch := func(faulty func(i int) bool) error {
				ks := upload(t, s, "ks", tabulate(n, func(i int) int { return choose(faulty(i), 1, 0) }))
				return grain.For(s, grain.Range(0, n).Label(label), func(i int) { out.Set(i, step(y, ks.At(i))) })
			}
			for _, bad := range []int{0, 13, n - 1, -1} {
				e := failure(t, s, launch(func(i int) bool { return i == bad || bad < 0 }))
				equal(t, place{e.File, e.Line}, at, "the place of %q", e)
				equal(t, [2]string{e.Kernel, e.View}, [2]string{label, c.view}, "the labels of %q", e)
				equal(t, [2][]int{e.Index, e.Extent}, [2][]int{c.index, c.extent}, "the index and extent of %q", e)
				mentions(t, e, c.reason, fmt.Sprintf("%s:%d", at.File, at.Line))
			}
			must(t, launch(func(int) bool { return false }))
			equal(t, download(t, out), slices.Repeat([]int{c.step(plain, 0)}, n), "with no faulty point")
		}
	}
	eachOf(t, tests)
}

func TestFailureNamesTheView(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		// One compiled kernel serves both labels.
		for _, label := range []string{"neighbors", "other"} {
			v := try(grain.NewView2[int32](s, label, 1, 2)).must(t)
			at, err := here(), grain.For(s, grain.Range(10, 11), func(i int) { v.Set(0, 0, v.At(i, 0)) })
			e := failure(t, s, err)
			equal(t, place{e.File, e.Line}, at, "the place")
			mentions(t, e, label, "[10 0]", "[1 2]")
		}
		var zero grain.View1[int]
		e := failure(t, s, grain.For(s, grain.Range(0, 1), func(i int) { zero.Set(i, 1) }))
		equal(t, [2][]int{e.Index, e.Extent}, [2][]int{{0}, {0}}, "the index and extent in a zero view")
	})
}

func TestFailedStoresLandNowhere(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		all := zeros[int](t, s, "all", 300)
		middle := all.Slice(0, 100, 200)
		failure(t, s, grain.For(s, grain.Range(-100, 200), func(i int) { middle.Set(i, 1) }))
		got := slices.Concat(download(t, all.Slice(0, 0, 100)), download(t, all.Slice(0, 200, 300)))
		equal(t, got, make([]int, 200), "around the view")
	})
}

// A failure anywhere in a reduction or a scan must leave nothing waiting, and nothing behind for the next launch.
func TestFailuresInPatterns(t *testing.T) {
	const n = 300_000
	each(t, func(t *testing.T, s *grain.Space) {
		var inValue, inJoin, inLast int
		value := func(i int) int { return 1 + 0/(i-inValue) }
		sum := grain.NewReducer(0, func(a, b int) int { return a + b + 0/(a+b-inJoin) })
		final := sum.Finally(func(total int) int { return total + 0/(total-1-inLast) })
		result, bins := try(grain.NewView0[int](s, "result")).must(t), zeros[int](t, s, "bins", 1)
		for name, run := range map[string]func() (int, error){
			"Reduce": func() (int, error) { return grain.Reduce(s, grain.Range(0, n), final, value) },
			"ReduceInto": func() (int, error) {
				if err := wait(s, grain.ReduceInto(s, grain.Range(0, n), final, result, value)); err != nil {
					return 0, err
				}
				return download(t, result)[0], nil
			},
			"Scan": func() (int, error) {
				return grain.Scan(s, grain.Range(0, n), sum, value, func(i, _, _ int) { _ = 1 / (i - inLast) })
			},
		} {
			for _, c := range [][3]int{{0, -1, -1}, {n / 2, -1, -1}, {n - 1, -1, -1}, {-1, n, -1}, {-1, -1, n - 1}} {
				inValue, inJoin, inLast = c[0], c[1], c[2]
				_, err := run()
				if err == nil {
					t.Fatalf("%s with faults at %v returned no error", name, c)
				}
				mentions(t, failure(t, s, err), "divide by zero")
				inValue, inJoin, inLast = -1, -1, -1
				equal(t, try(run()).must(t), n, "%s after a failure", name)
			}
		}
		e := failure(t, s, grain.ReduceArray(s, grain.Range(0, n), grain.Sum[int](), bins, func(i int, acc []int) { acc[i/(n-1)]++ }))
		equal(t, [2][]int{e.Index, e.Extent}, [2][]int{{1}, {1}}, "the index and extent in ReduceArray")
	})
}

// A failure is returned by its launch or, off the host, kept for the next call that waits. Work between on the same view is skipped.
func TestFirstFailureIsReturnedOnce(t *testing.T) {
	one := func(int) int { return 1 }
	waits := map[string]func(s *grain.Space, v grain.View1[int]) error{
		"Fence":    func(s *grain.Space, _ grain.View1[int]) error { return s.Fence() },
		"Close":    func(s *grain.Space, _ grain.View1[int]) error { return s.Close() },
		"Download": func(_ *grain.Space, v grain.View1[int]) error { return try(v.Download()).err },
		"Copy": func(s *grain.Space, v grain.View1[int]) error {
			return grain.Copy(s, grain.Wrap1(make([]int, v.Len())), v)
		},
		"Reduce": func(s *grain.Space, v grain.View1[int]) error {
			return try(grain.Reduce(s, v.Range(), grain.Sum[int](), one)).err
		},
		"Scan": func(s *grain.Space, v grain.View1[int]) error {
			return try(grain.Scan(s, v.Range(), grain.Sum[int](), one, func(_, _, _ int) {})).err
		},
	}
	each(t, func(t *testing.T, parent *grain.Space) {
		for name, waitOn := range waits {
			s := stream(t, parent)
			v, want, kept := zeros[int](t, s, "v", 4), make([]int, 4), 0
			returned := func(err error) {
				t.Helper()
				if kept != 0 || err != nil {
					mentions(t, err, fmt.Sprintf("[%d]", kept), "out of range")
				}
				kept = 0
			}
			for _, at := range []int{0, 10, 1, 20, 2} {
				err := grain.For(s, grain.Range(at, at+1), func(i int) { v.Set(i, 1) })
				if kept == 0 && at < len(want) {
					want[at] = 1
				} else if kept == 0 {
					kept = at
				}
				if err != nil || s.IsHost() {
					returned(err)
				}
			}
			usable(t, parent)
			returned(waitOn(s, v))
			got := make([]int, 4)
			read := func() error { return grain.Copy(choose(name == "Close", parent, s), grain.Wrap1(got), v) }
			if !s.IsHost() && name != "Download" && name != "Copy" { // this is the first read
				mentions(t, read(), "[10]")
			}
			must(t, read())
			equal(t, got, want, "the launches that ran before %s", name)
		}
	})
}
