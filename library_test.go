package grain_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/graintest"
)

func TestWindows(t *testing.T) {
	data := make([]float64, 12)
	matrix, flat := grain.Wrap2(data, 3, 4), grain.Wrap1(data)
	w := grain.WindowOf(matrix.Step(1, 2))
	if !slices.Equal(w.Shape(), []int{3, 2}) || !slices.Equal(w.Strides(), []int{4, 2}) {
		t.Errorf("the shape is %v and the strides %v", w.Shape(), w.Strides())
	}
	column := func(j int) grain.Window { return grain.WindowOf(matrix.Index(1, j)) }
	for i, c := range []struct {
		a, b                grain.Window
		overlaps, coincides bool
	}{
		{column(0), column(1), false, false},
		{column(0), grain.WindowOf(flat.Step(0, 4)), true, true},
		{column(0), grain.WindowOf(flat.Slice(0, 0, 3)), true, false},
		{grain.WindowOf(matrix), grain.WindowOf(flat), true, false},
		{grain.WindowOf(flat.Slice(0, 0, 1)), grain.WindowOf(flat.Step(0, 12)), true, true},
	} {
		if c.a.Overlaps(c.b) != c.overlaps || c.a.Coincides(c.b) != c.coincides {
			t.Errorf("pair %d: Overlaps is %t and Coincides %t", i, c.a.Overlaps(c.b), c.a.Coincides(c.b))
		}
	}
}

// Whatever ViewOf accepts has distinct elements within the window, at the offsets that were asked for.
func TestViewOfStaysWithinItsWindow(t *testing.T) {
	data := make([]uint16, 40)
	for i := range data {
		data[i] = uint16(i)
	}
	const lo, hi = 4, 30
	w, r, accepted := grain.WindowOf(grain.Wrap1(data).Slice(0, lo, hi)), rand.New(rand.NewPCG(1, 2)), 0
	for range 5000 {
		offset, shape, strides := r.IntN(56)-2, []int{1 + r.IntN(4), 1 + r.IntN(4)}, []int{r.IntN(10) - 1, r.IntN(10) - 1}
		v, err := grain.ViewOf[grain.View2[uint16]](w, offset, shape, strides)
		if err != nil {
			continue
		}
		accepted++
		seen := map[int]bool{}
		for i := range shape[0] {
			for j := range shape[1] {
				want := lo + offset/2 + i*strides[0] + j*strides[1]
				if offset%2 != 0 || want < lo || want >= hi || seen[want] || int(v.At(i, j)) != want {
					t.Fatalf("byte %d, shape %v, strides %v: element (%d, %d) is %d", offset, shape, strides, i, j, v.At(i, j))
				}
				seen[want] = true
			}
		}
	}
	if accepted < 500 {
		t.Errorf("only %d views were accepted", accepted)
	}
}

func TestViewOfRefuses(t *testing.T) {
	w := grain.WindowOf(grain.Wrap1(make([]int64, 6)))
	matrix := func(offset int, shape, strides []int) error {
		return errorOf(grain.ViewOf[grain.View2[int32]](w, offset, shape, strides))
	}
	succeed(t, matrix(0, []int{3, 4}, []int{4, 1}))
	succeed(t, matrix(0, []int{0, 99}, []int{99, 1}))
	failsWith(t, matrix(4, []int{3, 4}, []int{4, 1}), "not within its 48 bytes")
	failsWith(t, matrix(0, []int{3, 4}, []int{math.MaxInt, 1}), "not within")
	failsWith(t, matrix(0, []int{3, 4}, []int{3, 1}), "do not nest")
	failsWith(t, matrix(2, []int{2, 2}, []int{2, 1}), "not aligned")
	failsWith(t, matrix(0, []int{12}, []int{1}), "not of rank 2")
	failsWith(t, matrix(0, []int{3, 4}, []int{1}), "cannot have the strides")
	failsWith(t, matrix(0, []int{-3, 4}, []int{4, 1}), "negative")
	failsWith(t, errorOf(grain.ViewOf[grain.View1[*int]](w, 0, []int{1}, []int{1})), "holds pointers")
	failsWith(t, errorOf(grain.ViewOf[grain.View0[int]](grain.WindowOf(grain.View0[int]{}), 0, nil, nil)), "not within its 0 bytes")
}

func TestCheckAccessAndHome(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		side, err := s.Stream()
		succeed(t, err)
		v, err := grain.NewView1[int](side, "v", 3)
		succeed(t, err)
		w := grain.WindowOf(v)
		succeed(t, s.CheckAccess(w))
		if err := s.CheckAccess(w, grain.WindowOf(grain.Wrap1([]int{1}))); (err == nil) != s.IsHost() {
			t.Errorf("the check of a wrapped slice gave %v", err)
		}
		if home, err := w.Home(); home != side || err != nil {
			t.Errorf("the home is not the view's stream: %v", err)
		}
		succeed(t, side.Close())
		failsWith(t, side.CheckAccess(), "closed")
		home, err := w.Home()
		succeed(t, err)
		succeed(t, home.Fence())
		v.Free()
		failsWith(t, s.CheckAccess(w), "used after Free")
		failsWith(t, errorOf(w.Home()), "used after Free")
	})
}

func TestTemporaries(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		v, err := grain.Upload(s, "v", []int{1, 2, 3})
		succeed(t, err)
		var last grain.View1[int]
		rotate := func(s *grain.Space) error {
			spare, release, err := grain.NewTemporary[int](s, "spare", 3)
			if err != nil {
				return err
			}
			defer release()
			last = spare
			return cmp.Or(grain.Copy(s, spare, v), grain.For(s, v.Range(), func(i int) { v.Set(i, spare.At((i+1)%3)) }))
		}
		succeed(t, rotate(s))
		failsWith(t, errorOf(last.Download()), "used after Free")
		recording, err := grain.Record(s, func(recorder *grain.Space) error {
			if !recorder.IsRecorder() || s.IsRecorder() {
				t.Error("IsRecorder does not tell the recorder from its space")
			}
			return rotate(recorder)
		})
		succeed(t, err)
		for range 4 {
			runtime.GC()
			succeed(t, recording.Replay())
		}
		if got, err := v.Download(); err != nil || !slices.Equal(got, []int{3, 1, 2}) {
			t.Errorf("five rotations give %v, %v", got, err)
		}
		_, _, err = grain.NewTemporary[int](s, "spare", -1)
		failsWith(t, err, "negative")
		_, _, err = grain.NewTemporary[string](s, "spare", 1)
		failsWith(t, err, "holds pointers")
	})
}

func TestReducerParts(t *testing.T) {
	r := grain.NewReducer(1, func(a, b int) int { return a * b }).Finally(func(x int) int { return -x })
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		got, err := grain.Reduce(s, grain.Range(3, 4), grain.Sum[int](), func(i int) int { return r.Finish(r.Join(r.Join(r.Identity(), i), 5)) })
		if got != -15 || err != nil {
			t.Errorf("got %d, %v; want -15", got, err)
		}
	})
	succeed(t, r.Check())
	failsWith(t, grain.Reducer[int]{}.Check(), "no join")
	failsWith(t, grain.ExactSum[float64]().Check(), "ExactSum is for")
}

// The refusal of other spaces does not depend on how deep the recorded function's calls go.
func TestRecordSeesDeepCalls(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		var descend func(depth int) error
		descend = func(depth int) error {
			if depth == 0 {
				return s.Fence()
			}
			return descend(depth - 1)
		}
		failsWith(t, errorOf(grain.Record(s, func(*grain.Space) error { return descend(1000) })), "inside Record")
	})
}

func TestRequire(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		err := grain.For(s, grain.Range(0, 5), func(i int) { grain.Require(i < 4, "%d of %d, 100% %s", i, 4) })
		failsWith(t, cmp.Or(err, s.Fence()), "4 of 4, 100% %s", "library_test.go")
	})
}
