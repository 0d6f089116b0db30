package random

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/graintest"
)

// Each round moves the generator by an odd number of words, so the fills start at every place in a block.
func TestRecordedFillsMoveOn(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		words, normal := must(grain.NewView1[uint32](s, "words", 1001)), must(grain.NewView1[float64](s, "normal", 37))
		dice := must(grain.NewView2[int16](s, "dice", 5, 9, grain.LayoutLeft)).Slice(1, 1, 8)
		g := New(0, 0)
		fills := func(s *grain.Space) error {
			return errors.Join(FillBits(s, words, &g), FillNormal(s, normal, &g, 1, 3), FillUniform(s, dice, &g, 0, 6))
		}
		r := must(grain.Record(s, fills))
		if g != New(0, 0) {
			t.Fatal("Record moved the generator")
		}
		g = New(7, 3)
		g.Skip(math.MaxUint64 - 1500) // The stream wraps in the second round.
		launched := make([]float64, normal.Len())
		for round := range 6 {
			before, want := g, g
			check(t, fills(s))
			copy(launched, must(normal.Download()))
			g = before
			check(t, errors.Join(grain.Fill(s, words, 0), grain.Fill(s, normal, 0), grain.Fill(s, dice, -1), r.Replay()))
			graintest.Equal(t, words, grain.Wrap1(draws(words.Len(), want.Uint32)))
			closeTo := func(a, b float64) bool { return math.Abs(a-b) < 1e-12 }
			if got := must(normal.Download()); !slices.Equal(got, launched) || !slices.EqualFunc(got, draws(len(got), func() float64 { return 1 + 3*want.NormFloat64() }), closeTo) {
				t.Errorf("round %d: the normal draws are %v, and %v unrecorded", round, got, launched)
			}
			graintest.Equal(t, dice, grain.Wrap2(draws(dice.Len(), func() int16 { return int16(want.Uint32N(6)) }), 5, 7))
			for range round {
				if got, want := g.Uint32(), want.Uint32(); got != want {
					t.Fatalf("round %d: the host draws %d next, want %d", round, got, want)
				}
			}
		}
	})
}

func TestFillsInALoop(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		words, stop := must(grain.NewView1[uint32](s, "words", 3)), must(grain.NewView0[bool](s, "stop"))
		g, want := New(5, 0), New(5, 0)
		r := must(grain.Record(s, func(s *grain.Space) error {
			return grain.RepeatUntil(s, stop, 1000, func(s *grain.Space) error {
				return errors.Join(grain.Repeat(s, 131, func(s *grain.Space) error { return FillBits(s, words, &g) }),
					grain.For(s, grain.Range(0, 1), func(int) { stop.Set(words.At(0)%3 == 0) }))
			})
		}))
		for range 3 {
			last := []uint32{1}
			for last[0]%3 != 0 {
				last = draws(131*3, want.Uint32)[130*3:]
			}
			check(t, r.Replay())
			graintest.Equal(t, words, grain.Wrap1(last))
			if g.Position() != want.Position() {
				t.Fatalf("the generator is at %d, want %d", g.Position(), want.Position())
			}
		}
	})
}

func TestOtherUsesOfARecordedGenerator(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		if !s.Capabilities().Compiled {
			t.Skip("a replay calls the function again here")
		}
		words, g := must(grain.NewView1[uint32](s, "words", 3)), new(New(5, 0))
		for want, then := range map[string]func(*grain.Space) error{
			"host code changed the random generator": func(*grain.Space) error { g.Skip(1); return nil },
			"whose memory the recording writes": func(s *grain.Space) error {
				return grain.For(s, words.Range(), func(i int) { words.Set(i, uint32(g.Position())) })
			},
		} {
			_, err := grain.Record(s, func(s *grain.Space) error { return errors.Join(FillBits(s, words, g), then(s)) })
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want an error with %q", err, want)
			}
		}
	})
}

// Unrecorded, each turn would draw the same numbers.
func TestGeneratorMadeInALoop(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		if !s.Capabilities().Compiled {
			t.Skip("a replay calls the function again here")
		}
		words := must(grain.NewView1[uint32](s, "words", 3))
		_, err := grain.Record(s, func(s *grain.Space) error {
			return grain.Repeat(s, 2, func(s *grain.Space) error { return FillBits(s, words, new(New(5, 0))) })
		})
		if want := "make random generators outside"; err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	})
}
