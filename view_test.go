package grain_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/grainhpc/grain"
)

func holds[T comparable](t *testing.T, v grain.View[T], want ...T) {
	t.Helper()
	got, err := v.Download()
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("view %q holds %v, with error %v; want %v", v.Label(), got, err, want)
	}
}

func counting(n int) []int {
	s := make([]int, n)
	for i := range s {
		s[i] = i
	}
	return s
}

func TestNewViewIsZeroedInItsLayout(t *testing.T) {
	onEverySpace(t, func(t *testing.T, s *grain.Space) {
		for layout, want := range map[grain.Layout][3]int{grain.LayoutRight: {12, 4, 1}, grain.LayoutLeft: {1, 2, 6}} {
			v := sure(grain.NewView3[int16](s, "v", 2, 3, 4, layout))
			if got := [3]int{v.Stride(0), v.Stride(1), v.Stride(2)}; got != want {
				t.Errorf("%v has strides %v", layout, got)
			}
			if v.Shape() != [3]int{2, 3, 4} || v.Extent(1) != 3 || v.Len() != 24 || v.Label() != "v" || v.Space() != s {
				t.Errorf("got %v", v)
			}
			holds(t, v, make([]int16, 24)...)
			succeed(t, grain.Fill(s, v, 7)) // for the next, should it get the same memory
			v.Free()
		}
		holds(t, sure(grain.NewView0[int](s, "scalar")), 0)
		holds[int](t, sure(grain.NewView2[int](s, "empty", 3, 0)).Index(0, 2))
		holds(t, sure(grain.NewView1[struct{}](s, "weightless", 2)), struct{}{}, struct{}{})
	})
}

func TestEmptyViewsMayHaveAnyExtents(t *testing.T) {
	const huge = 3 << 40
	onEverySpace(t, func(t *testing.T, s *grain.Space) {
		for _, n := range [][3]int{{huge, 0, huge}, {0, huge, huge}, {huge, huge, 0}, {math.MaxInt, 0, 1}} {
			for _, layout := range []grain.Layout{grain.LayoutRight, grain.LayoutLeft} {
				v := sure(grain.NewView3[int](s, "v", n[0], n[1], n[2], layout))
				wrapped := grain.Wrap3([]int{}, n[0], n[1], n[2], layout)
				for d := range n {
					if min(v.Stride(d), wrapped.Stride(d), v.Step(d, 1<<22).Stride(d)) < 0 {
						t.Errorf("%v in %v: the stride of dimension %d overflows", n, layout, d)
					}
				}
				if v.Shape() != n || v.Len() != 0 {
					t.Errorf("%v in %v: got %v", n, layout, v)
				}
				succeed(t, grain.Fill(s, v, 1))
				succeed(t, grain.Copy(s, v, wrapped))
				succeed(t, grain.For(s, v.Range(), func(p [3]int) { v.Set(p[0], p[1], p[2], 1) }))
				holds[int](t, v)
				holds(t, sure(v.Resize(1, 1, 2)), 0, 0)
			}
		}
	})
}

func TestFailedCallsReturnTheZeroView(t *testing.T) {
	onEverySpace(t, func(t *testing.T, s *grain.Space) {
		v := sure(grain.NewView1[int](s, "v", 2))
		v.Free()
		for name, call := range map[string]func() (grain.View1[int], error){
			"NewView1": func() (grain.View1[int], error) { return grain.NewView1[int](s, "v", 1<<50) },
			"Upload":   func() (grain.View1[int], error) { return grain.Upload(nil, "v", []int{1}) },
			"Resize":   func() (grain.View1[int], error) { return v.Resize(3) },
			"Mirror":   v.Mirror,
		} {
			if got, err := call(); err == nil || got != (grain.View1[int]{}) {
				t.Errorf("%s: got %v, with error %v", name, got, err)
			}
		}
	})
}

func TestNewViewRefusals(t *testing.T) {
	onEverySpace(t, func(t *testing.T, s *grain.Space) {
		failsWith(t, errorOf(grain.NewView2[int](s, "v", 0, -2)), `"v"`, "extent -2 of dimension 1")
		failsWith(t, errorOf(grain.NewView2[byte](s, "v", 1<<32, 1<<32)), `"v"`, "overflows")
		failsWith(t, errorOf(grain.NewView1[int](s, "v", 1<<60)), "overflows")
		failsWith(t, errorOf(grain.NewView0[struct{ a [2]string }](s, "v")), "holds pointers")
		failsWith(t, errorOf(grain.NewView0[int](s, "v", grain.Layout(9))), "Layout(9)")
		failsWith(t, errorOf(grain.NewView0[int](s, "v", nil)), "nil")
		for _, n := range []int{1 << 50, math.MaxInt} {
			if _, err := grain.NewView1[byte](s, "v", n); !errors.Is(err, grain.ErrOutOfMemory) {
				t.Errorf("%d bytes: got %v", n, err)
			}
		}
		succeed(t, s.Fence())
	})
}

func TestPartsShareElements(t *testing.T) {
	data := counting(24)
	v := grain.Wrap3(data, 2, 3, 4)
	holds(t, v.Index(1, 2), 8, 9, 10, 11, 20, 21, 22, 23)
	holds(t, v.Slice(2, 1, 4).Step(2, 2).Index(0, 1), 13, 15, 17, 19, 21, 23)
	holds(t, grain.Wrap2(data, 2, 3, grain.LayoutLeft), 0, 2, 4, 1, 3, 5)
	v.Index(2, 3).Index(0, 1).Index(0, 0).Set(-1)
	*grain.Wrap8(data, 1, 2, 1, 3, 1, 2, 1, 2).Ptr(0, 1, 0, 2, 0, 1, 0, 0) = -2
	if data[15] != -1 || data[22] != -2 {
		t.Errorf("the writes left %v", data)
	}
}

func TestMisuseOnTheHostPanics(t *testing.T) {
	data := counting(6)
	v := grain.Wrap2(data, 2, 3)
	for want, f := range map[string]func(){
		"index [0 3] out of range [2 3]":           func() { v.At(0, 3) },
		"index [-1 0] out of range [2 3]":          func() { v.Set(-1, 0, 0) },
		"slice bounds [2:1] out of range [3]":      func() { v.Slice(1, 2, 1) },
		"slice bounds [-1:1] out of range [3]":     func() { v.Slice(1, -1, 1) },
		"slice bounds [0:3] out of range [2]":      func() { v.Slice(0, 0, 3) },
		"step -1 is not positive":                  func() { v.Step(0, -1) },
		"index 2 out of range [2] in dimension 0":  func() { v.Index(0, 2) },
		"index -1 out of range [3] in dimension 1": func() { v.Index(1, -1) },
		"dimension 2 out of range for rank 2":      func() { v.Extent(2) },
		"dimension -1 out of range for rank 2":     func() { v.Stride(-1) },
		"length 6 is too short":                    func() { grain.Wrap2(data, 2, 4) },
		"too short for the extents":                func() { grain.Wrap2(data, 1<<32, 1<<32) },
		"extent -2 of dimension 0 is negative":     func() { grain.Wrap2(data, -2, -3) },
		"cannot pin":                               func() { grain.Wrap2(data, 2, 3, grain.Pinned) },
		"*int holds pointers":                      func() { grain.Wrap1([]*int{}) },
		"a zero View0":                             func() { grain.View0[int]{}.At() },
		"index [0] out of range [0]":               func() { grain.View1[int]{}.At(0) },
	} {
		failsWith(t, panicOf(f), want)
	}
}

func TestPartsInKernels(t *testing.T) {
	onEverySpace(t, func(t *testing.T, s *grain.Space) {
		m, sums := sure(grain.NewView2[int](s, "m", 3, 4, s.Layout())), sure(grain.NewView1[int](s, "sums", 3))
		succeed(t, grain.Copy(s, m, grain.Wrap2(counting(12), 3, 4)))
		run := func(hi int) error {
			return errors.Join(grain.For(s, sums.Range(), func(i int) {
				odd := m.Index(0, i).Slice(0, 1, hi).Step(0, 2)
				sums.Set(i, odd.At(0)+odd.At(odd.Len()-1))
			}), s.Fence())
		}
		failsWith(t, run(5), "view_test.go", `view "m"`, "slice bounds [1:5] out of range [4]")
		succeed(t, run(4))
		holds(t, sums, 1+3, 5+7, 9+11)
	})
}

func TestFreeEndsEveryAlias(t *testing.T) {
	onEverySpace(t, func(t *testing.T, s *grain.Space) {
		v := sure(grain.Upload(s, "v", counting(4)))
		alias := v.Slice(0, 1, 3)
		v.Free()
		v.Free()
		for _, err := range []error{
			errorOf(alias.Download()), errorOf(alias.Mirror()), errorOf(alias.Data()), grain.Fill(s, alias, 1),
			grain.Copy(s, grain.Wrap1(counting(2)), alias), panicOf(func() { alias.At(0) }),
			grain.For(s, alias.Range(), func(i int) { alias.Set(i, 1) }),
		} {
			failsWith(t, err, `view "v"`, "after Free")
		}
		grain.View2[int]{}.Free()
	})
}

func TestMirrorAndData(t *testing.T) {
	onEverySpace(t, func(t *testing.T, s *grain.Space) {
		v := sure(grain.NewView2[int](s, "v", 2, 3, grain.LayoutLeft))
		succeed(t, grain.Copy(s, v, grain.Wrap2(counting(6), 2, 3)))
		m := sure(v.Mirror())
		if got := sure(m.Data()); !slices.Equal(got, []int{0, 3, 1, 4, 2, 5}) || m.Label() != "v" {
			t.Errorf("mirror %q has memory %v", m.Label(), got)
		}
		if (m == v) != s.IsHost() {
			t.Errorf("the mirror is the view itself: %v", m == v)
		}
		sure(m.Index(1, 2).Data())[1] = -5
		holds(t, m, 0, 1, 2, 3, 4, -5)
		failsWith(t, errorOf(m.Index(0, 1).Data()), "gaps")
		if !s.IsHost() {
			failsWith(t, errorOf(v.Data()), `view "v"`, "host code", s.Name())
		}
	})
}

func TestResizeKeepsWhatIsCommon(t *testing.T) {
	onEverySpace(t, func(t *testing.T, s *grain.Space) {
		for _, v := range []grain.View2[int]{
			sure(grain.NewView2[int](s, "v", 2, 3, grain.LayoutLeft)),
			sure(grain.NewView2[int](s, "v", 2, 3, grain.LayoutLeft, grain.Pinned)),
			grain.Wrap2(make([]int, 6), 2, 3, grain.LayoutLeft),
		} {
			succeed(t, grain.Copy(s, v, grain.Wrap2([]int{1, 2, 3, 4, 5, 6}, 2, 3)))
			w := sure(v.Resize(3, 2))
			holds(t, w, 1, 2, 4, 5, 0, 0)
			holds(t, v, 1, 2, 3, 4, 5, 6)
			if w.Stride(0) != 1 || w.Space() != v.Space() || w.Label() != v.Label() || (errorOf(w.Data()) == nil) != (errorOf(v.Data()) == nil) {
				t.Errorf("%v became %v, with first stride %d", v, w, w.Stride(0))
			}
			holds(t, sure(sure(v.Resize(0, 1)).Resize(1, 2)), 0, 0)
			failsWith(t, errorOf(v.Resize(1, -1)), "negative")
		}
	})
}

func TestViewString(t *testing.T) {
	s := openForTest(t, "serial")
	scalar, freed := sure(grain.NewView0[bool](s, "done")), grain.Wrap1([]int{1})
	freed.Free()
	for want, v := range map[string]fmt.Stringer{
		"View2[int] [2 2]: [[0 2] [1 3]]":               grain.Wrap2(counting(4), 2, 2, grain.LayoutLeft),
		"View1[int] [1000]: [0 1 2 ... 997 998 999]":    grain.Wrap1(counting(1000)),
		`View0[bool] "done" on ` + s.Name() + ": false": scalar,
		"View1[int] [1] (freed)":                        freed,
		"View2[int] [0 0]":                              grain.View2[int]{},
		"View0[int]":                                    grain.View0[int]{},
	} {
		if got := v.String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if got := grain.Wrap8(make([]int8, 1<<16), 4, 4, 4, 4, 4, 4, 4, 4).String(); strings.Count(got, "0") != 200 {
		t.Errorf("a view with many short dimensions is not cut off at 200 elements: %.80s", got)
	}
}

func BenchmarkHostAt(b *testing.B) {
	v := grain.Wrap2(counting(64), 8, 8)
	for i := 0; b.Loop(); i++ {
		v.At(i&7, i>>3&7)
	}
}
