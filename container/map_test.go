package container_test

import (
	"errors"
	"maps"
	"math"
	"slices"
	"testing"
	"unsafe"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/container"
	"github.com/grainhpc/grain/graintest"
)

// tally counts each key in m, and returns how many points added theirs, and how many were refused.
func tally[K comparable](s *grain.Space, m *container.Map[K, int], keys []K) (added, refused int) {
	both := must(grain.Reduce(s, grain.Range(0, len(keys)), grain.Sum[int](), func(i int) int {
		count, added := m.Insert(keys[i], 0)
		if count == nil {
			return 1 << 32
		}
		if grain.AtomicFetchAdd(count, 1); added {
			return 1
		}
		return 0
	}))
	return both & (1<<32 - 1), both >> 32
}

// lookUp returns the value of each key, or -1.
func lookUp[K comparable](t *testing.T, s *grain.Space, m *container.Map[K, int], keys []K) []int {
	values := make([]int, len(keys))
	noError(t, grain.For(s, grain.Range(0, len(keys)), func(i int) {
		v, ok := m.Get(keys[i])
		if !ok {
			v = -1
		}
		values[i] = v
	}))
	return values
}

func remove(s *grain.Space, m *container.Map[int, int], keys []int) int {
	return must(grain.Reduce(s, grain.Range(0, len(keys)), grain.Sum[int](), func(i int) int {
		if m.Delete(keys[i]) {
			return 1
		}
		return 0
	}))
}

func wantLookups[K comparable](t *testing.T, s *grain.Space, m *container.Map[K, int], want map[K]int, keys []K) {
	t.Helper()
	for i, got := range lookUp(t, s, m, keys) {
		if v, ok := want[keys[i]]; ok && got != v || !ok && got != -1 {
			t.Fatalf("key %v: got %d, want %d, %v", keys[i], got, v, ok)
		}
	}
}

func TestMapFollowsGo(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		for seed, distinct := range []int{1, 7, 300, 2000} {
			r, stride := seeded(seed), []int{1, -1, 1 << 40, 4096}[seed]
			m, want := must(container.NewMap[int, int](s, "m", distinct)), map[int]int{}
			for range 16 {
				keys := draw(r.IntN(3*distinct), func() int { return r.IntN(distinct) * stride })
				before := len(want)
				switch op := r.IntN(10); {
				case op < 5:
					for _, k := range keys {
						want[k]++
					}
					if added, refused := tally(s, m, keys); added != len(want)-before || refused != 0 {
						t.Fatalf("seed %d: %d added and %d refused, want %d and 0", seed, added, refused, len(want)-before)
					}
				case op < 8:
					for _, k := range keys {
						delete(want, k)
					}
					if n := remove(s, m, keys); n != before-len(want) {
						t.Fatalf("seed %d: %d deleted, want %d", seed, n, before-len(want))
					}
				case op < 9:
					noError(t, m.Grow(r.IntN(2*distinct)))
				default:
					noError(t, m.Clear(s))
					clear(want)
				}
				if got := must(m.Download()); !maps.Equal(got, want) || must(m.Len()) != len(want) {
					t.Fatalf("seed %d: the map has %d entries, which are not the %d of Go's", seed, len(got), len(want))
				}
				wantLookups(t, s, m, want, draw(100, func() int { return r.IntN(2*distinct) * stride }))
			}
		}
	})
}

func TestFullMapGrowsWithNothingLost(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		for _, capacity := range []int{0, 1, 10, 200} {
			r := seeded(capacity)
			keys := draw(600, r.Int)
			m := must(container.NewMap[int, int](s, "m", capacity))
			added, refused := tally(s, m, keys)
			held, err := m.Download()
			full, ok := errors.AsType[*container.OverflowError](err)
			if !ok || *full != (container.OverflowError{Label: "m", Capacity: capacity, Needed: len(keys)}) {
				t.Fatalf("capacity %d: got the error %v", capacity, err)
			}
			if added < capacity || added+refused != len(keys) || len(held) != added {
				t.Fatalf("capacity %d: %d added, %d refused, %d held", capacity, added, refused, len(held))
			}
			noError(t, m.Grow(full.Needed))
			if !maps.Equal(must(m.Download()), held) {
				t.Fatalf("capacity %d: Grow changed the entries", capacity)
			}
			for _, k := range keys {
				held[k]++
			}
			if tally(s, m, keys); !maps.Equal(must(m.Download()), held) {
				t.Fatalf("capacity %d: wrong entries after the second try", capacity)
			}
		}
	})
}

func TestMapReusesTheSlotOfADeletedKey(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		m, keys := must(container.NewMap[int, int](s, "m", 1)), make([]int, 100)
		for range 5 {
			if added, refused := tally(s, m, keys); added != 1 || refused != 0 || lookUp(t, s, m, keys)[0] != len(keys) || remove(s, m, keys) != 1 {
				t.Fatalf("%d added and %d refused, leaving %v", added, refused, must(m.Download()))
			}
		}

		// Other keys get those slots only from Grow.
		tally(s, m, []int{1})
		remove(s, m, []int{1})
		tally(s, m, []int{2})
		_, err := m.Len()
		wantError(t, err, "deleted keys have used up its capacity of 1")
		noError(t, m.Grow(0))
		if added, _ := tally(s, m, []int{2}); added != 1 || m.Cap() != 1 {
			t.Errorf("after Grow: %d added, and room for %d", added, m.Cap())
		}
	})
}

// An awkward key has all that == looks at in a way of its own: padding, a blank field, floats and a long array.
type awkward struct {
	Flag  bool
	X     float64
	_     int32
	Small int8
	Z     complex64
	Name  [70]byte
}

func TestMapComparesKeysAsGoDoes(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		r := seeded(1)
		float := func() float64 { return []float64{0, math.Copysign(0, -1), 1.5, 0, math.Inf(-1), math.NaN()}[r.IntN(6)] }
		key := func() (k awkward) {
			k.Flag, k.X, k.Small, k.Z = r.IntN(2) == 0, float(), int8(-r.IntN(2)), complex(float32(float()), float32(float()))
			k.Name[69] = byte(r.IntN(2))
			(*[4]byte)(unsafe.Add(unsafe.Pointer(&k), 16))[0] = byte(r.Int()) // the blank field
			(*[8]byte)(unsafe.Pointer(&k))[3] = byte(r.Int())                 // padding
			return k
		}
		keys, want := draw(1000, key), map[awkward]int{}
		keys = append(keys, slices.Repeat([]awkward{{X: math.NaN()}}, 400)...) // more than one walk could hold
		for _, k := range keys {
			want[k]++
		}
		m := must(container.NewMap[awkward, int](s, "m", len(want)))
		if added, refused := tally(s, m, keys); added != len(want) || refused != 0 {
			t.Fatalf("%d added and %d refused, want %d and 0", added, refused, len(want))
		}
		if n := len(must(m.Download())); n != len(want) {
			t.Errorf("got %d entries, want %d", n, len(want))
		}
		wantLookups(t, s, m, want, draw(300, key))
		if s.IsHost() { // host code must hash as kernels do
			for _, k := range keys {
				if v, _ := m.Get(k); v != want[k] {
					t.Fatalf("key %v: host code got %d, want %d", k, v, want[k])
				}
			}
		}
	})
}

// Each thread of a team inserts the same keys as its neighbours, and reads what the winner wrote.
func TestMapPublishesWholeValues(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		m := must(container.NewMap[uint16, [3]int32](s, "m", 50))
		torn := must(grain.Reduce(s, grain.Teams(6, 32).Lanes(2), grain.Sum[int](), func(t grain.Team) (torn int) {
			me := int32(1 + t.LeagueRank()*t.Size() + t.Rank())
			for k := range uint16(50) {
				p, _ := m.Insert(k, [3]int32{me, -me, int32(k)})
				if p[0] == 0 || p[0] != -p[1] || p[2] != int32(k) || m.Ptr(k) != p {
					torn++
				}
			}
			return torn
		}))
		sum := must(grain.Reduce(s, m.Range(), grain.Sum[int](), func(slot int) int {
			if k, p := m.Entry(slot); p != nil {
				return int(k) + int(p[2])
			}
			return 0
		}))
		if torn != 0 || sum != 49*50 {
			t.Errorf("%d torn values and the sum %d, want 0 and %d", torn, sum, 49*50)
		}
	})
}

func TestMapRefusals(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		_, err := container.NewMap[int, int](s, "m", -1)
		wantError(t, err, `container "m": the capacity -1 is negative`)
		_, err = container.NewMap[string, int](s, "m", 1)
		wantError(t, err, "string holds pointers")

		m := must(container.NewMap[int, int](s, "m", 1))
		tally(s, m, []int{5})
		for _, capacity := range []int{1 << 50, math.MaxInt} {
			if err := m.Grow(capacity); !errors.Is(err, grain.ErrOutOfMemory) {
				t.Errorf("Grow(%d) gave %v", capacity, err)
			}
		}
		wantEqual(t, "after Grow failed", lookUp(t, s, m, []int{5, 6}), []int{1, -1})
		m.Free()
		_, err = m.Len()
		wantError(t, err, "used after Free")
	})
}
