package fixed

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/internal/test/testspace"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// asPlainGo checks that f gives the same in a kernel as when it is called, from 0 up to 100.
func asPlainGo(t *testing.T, f func(i int) int) {
	testspace.Run(t, func(t *testing.T, s *grain.Space) {
		got := make([]int, 100)
		must(t, grain.For(s, grain.Range(0, len(got)), func(i int) { got[i] = f(i) }))
		for i := range got {
			if got[i] != f(i) {
				t.Fatalf("point %d gives %d, want %d", i, got[i], f(i))
			}
		}
	})
}

type (
	stepper interface{ step() int }
	stride  int
	counter struct{ n int }
)

func (s stride) step() int { return int(s) }

func (c *counter) step() int {
	c.n++
	return c.n
}

func TestLoopAssignsToOuterInterface(t *testing.T) {
	asPlainGo(t, func(i int) (sum int) {
		var (
			pair [2]counter
			s    stepper = stride(i)
		)
		for k := range i % 9 {
			switch (i + k) % 5 {
			case 1:
				s = &pair[1]
			case 3:
				s = stride(7)
			}
			sum = sum*3 + s.step()
		}
		return sum + pair[1].n
	})
}

func TestZeroMinusZeroIsPositive(t *testing.T) {
	asPlainGo(t, func(i int) int {
		sign := func(x float64) int { return int(math.Float64bits(x) >> 63) }
		k := 50 / (i + 1) // a division keeps the loop scalar
		return sign(0-float64(k)) + 2*sign(float64(0-float32(k%(i+2)))) + 4*sign(-math.Abs(float64(k%(i+3)))+0)
	})
}

func TestIntegerZeroIsPositiveAsAFloat(t *testing.T) {
	asPlainGo(t, func(i int) int {
		x := -float64(50/(i+1)%(i+2)%(i+3)%(i+4)) / 64 // divisions keep the loop scalar
		return int(math.Float64bits(float64(int(x))) >> 63)
	})
}

// The two loops could run as one, were it not for a check that needs neither index but reports both.
func TestSumWrapsBeforeItIsWidened(t *testing.T) {
	const top = math.MaxInt32 - 11
	asPlainGo(t, func(i int) int {
		signed, unsigned := int(int32(i)+top)-top, int(uint32(i)+2*top)-2*top
		return signed + 3*unsigned + 5*(int(int32(i+top))-top) + 7*i
	})
}

func TestFailureInContiguousRangeNamesItsPoint(t *testing.T) {
	const rows, columns = 20, 30
	data := make([]int, rows*columns*2)
	data[(13*columns+17)*2] = 5
	testspace.Run(t, func(t *testing.T, s *grain.Space) {
		v, err := grain.NewView3[int](s, "v", rows, columns, 2)
		must(t, err)
		must(t, grain.Copy(s, v, grain.Wrap3(data, rows, columns, 2)))
		points := grain.MDRange([2]int{}, [2]int{rows, columns})
		var e *grain.KernelError

		err = errors.Join(grain.For2(s, points, func(i, j int) { v.Set(i, j, 1, v.At(i, j, v.At(i, j, 0))) }), s.Fence())
		if want := []int{13, 17, 5}; !errors.As(err, &e) || !slices.Equal(e.Index, want) {
			t.Errorf("got %v, want index %v out of range", err, want)
		}

		must(t, grain.Copy(s, v, grain.Wrap3(data, rows, columns, 2)))
		err = errors.Join(grain.For2(s, points, func(i, j int) {
			if v.At(i, j, 0) != 0 {
				panic(j)
			}
		}), s.Fence())
		if want := "panic: 17"; !errors.As(err, &e) || e.Reason != want {
			t.Errorf("got %v, want %s", err, want)
		}
	})
}

// The launch converts a captured int for the kernel, which may need the int as well.
func TestCapturedIntAsAFloat(t *testing.T) {
	for _, k := range []int{0, -3, 1<<53 + 1, 1<<53 + 3, math.MaxInt, math.MinInt} {
		asPlainGo(t, func(i int) int { return int(math.Float64bits(float64(k))) ^ (k + i) })
	}
}

// NVIDIA's assembler takes each of these for a rotation. They are apart, so that one's remedy does not hide another.
func TestShiftsThatAreNoRotation(t *testing.T) {
	spread := func(i int) int { return i*-0x61c8864680b583eb ^ i>>1 }
	asPlainGo(t, func(i int) int { x := spread(i); return x>>1 + x<<63 })
	asPlainGo(t, func(i int) int { x := uint(spread(i)); return int(x<<32 - x>>32) })
	asPlainGo(t, func(i int) int { x := uint(spread(i)); return int(x/(1<<61) - 8*x) })
	asPlainGo(t, func(i int) int { x := spread(i); return 2*x + pick(x < 0, -1, 0) })
}

// The divisor is known to be a constant only once its load has been replaced by what was stored.
func TestDivisorThatWasJustStored(t *testing.T) {
	testspace.Run(t, func(t *testing.T, s *grain.Space) {
		sevens, got := make([]int32, 100), make([]int32, 100)
		must(t, grain.For(s, grain.Range(0, len(got)), func(i int) {
			grain.MemoryFence() // which keeps the points out of lanes
			sevens[i] = 7
			got[i] = int32(i-50) / sevens[i]
		}))
		for i := range got {
			if want := int32(i-50) / 7; got[i] != want {
				t.Fatalf("point %d gives %d, want %d", i, got[i], want)
			}
		}
	})
}

// On a CPU, a thread keeps in its frame the address that it had before the barrier. The loop stores there by another address.
func TestLoopStoresWhereAnAddressFromBeforeABarrierPoints(t *testing.T) {
	const teams, size, length = 3, 5, 8
	turns := 6
	point := func(rows grain.View2[int], r int, barrier func()) {
		var local [64]int
		local[r&3] = r + 1
		rows.Set(r, 2, r+1)
		barrier()
		for j := range turns {
			rows.Set(r, j, rows.At(r, j)+rows.At(r, 2))
		}
		for j := range turns {
			local[j&63] += local[r&3]
		}
		rows.Set(r, length-1, local[5])
	}
	want := make([]int, teams*size*length)
	for r := range teams * size {
		point(grain.Wrap2(want, teams*size, length), r, func() {})
	}
	testspace.Run(t, func(t *testing.T, s *grain.Space) {
		rows, err := grain.NewView2[int](s, "rows", teams*size, length)
		must(t, err)
		must(t, grain.For(s, grain.Teams(teams, size), func(team grain.Team) {
			point(rows, team.LeagueRank()*size+team.Rank(), team.Barrier)
		}))
		got := make([]int, len(want))
		must(t, grain.Copy(s, grain.Wrap2(got, teams*size, length), rows))
		if !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}
