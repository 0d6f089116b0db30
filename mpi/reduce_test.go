package mpi_test

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/graintest"
	"github.com/grainhpc/grain/mpi"
)

// cancelling returns numbers whose sum is lost if any partial sum is rounded, and that sum.
func cancelling(n int) (values []float64, sum float64) {
	random := rand.New(rand.NewPCG(1, 2))
	values = make([]float64, n)
	for i := range n / 2 {
		values[i] = math.Ldexp(random.NormFloat64(), random.IntN(400))
		values[n-1-i] = -values[i]
		if i%10 == 0 {
			values[i], values[n-1-i] = random.Float64(), random.Float64()
		}
	}
	total := new(big.Float).SetPrec(2200)
	for _, x := range values {
		total.Add(total, big.NewFloat(x))
	}
	sum, _ = total.Float64()
	return values, sum
}

func TestReduce(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		testExactReduce(t, s)
		values, sum := cancelling(1000)
		x := must(grain.Upload(s, "x", values))
		lo, hi := mpi.Block(x.Len(), size, rank)
		got := must(mpi.Reduce(world, s, grain.Teams(hi-lo, 1), grain.ExactSum[float64](), func(t grain.Team) float64 { return x.At(lo + t.LeagueRank()) }))
		if got != sum {
			t.Errorf("the teams' exact sum is %v, want %v", got, sum)
		}

		// Each rank but the first has a part, unless it is alone.
		lo, hi = 0, 0
		if rank > 0 || size == 1 {
			lo, hi = mpi.Block(100, max(size-1, 1), max(rank-1, 0))
		}
		if n := must(mpi.Reduce(world, s, grain.Range(lo, hi), grain.Sum[int]().Finally(func(n int) int { return 2*n + 1 }), func(i int) int { return i })); n != 9901 {
			t.Errorf("got %d, want 9901", n)
		}

		_, err := mpi.Reduce(world, s, grain.Range(0, x.Len()+(rank+1)/size).Label("past"), grain.ExactSum[float64](), func(i int) float64 { return x.At(i) })
		wantError(t, err, `"past"`, "[1000] out of range")
		if _, own := errors.AsType[*grain.KernelError](err); own != (rank == size-1) {
			t.Errorf("rank %d got %#v", rank, err)
		}
	})
}

func testExactReduce(t *testing.T, s *grain.Space) {
	values, sum := cancelling(5000)
	x := must(grain.Upload(s, "x", values))
	sumPlusOne := grain.ExactSum[float64]().Finally(func(x float64) float64 { return x + 1 })
	for _, c := range []struct {
		n    int
		want float64
	}{{len(values), sum + 1}, {1, values[0] + 1}, {0, 1}} {
		if got := must(mpi.Reduce(world, s, grain.Range(mpi.Block(c.n, size, rank)), sumPlusOne, func(i int) float64 { return x.At(i) })); got != c.want {
			t.Errorf("%d values give %v, want %v", c.n, got, c.want)
		}
	}
}

func TestAllReduce(t *testing.T) {
	// Joining digits is associative but not commutative, and shows the order.
	type digits struct{ Value, Scale int }
	join := grain.NewReducer(digits{0, 1}, func(a, b digits) digits { return digits{a.Value*b.Scale + b.Value, a.Scale * b.Scale} })
	if got := must(mpi.AllReduce(world, join, digits{rank + 1, 10})); fmt.Sprint(got.Value) != "123456789"[:size] {
		t.Errorf("the ranks were joined as %d", got.Value)
	}
	if got := must(mpi.AllReduce(world, grain.MaxLoc[int](), grain.Loc[int]{Value: min(rank, 1), Index: rank})); got.Index != min(size-1, 1) {
		t.Errorf("MaxLoc gave %v", got)
	}

	// 1 + 2⁻²⁴ + 2⁻⁶⁰ is just above a tie, which rounding by way of a float64 would break downwards.
	terms, want := []float32{1, 0x1p-24, 0x1p-60, 0}, float32(1)
	if size > 2 {
		want += 0x1p-23
	}
	if got := must(mpi.AllReduce(world, grain.ExactSum[float32](), terms[min(rank, 3)])); got != want {
		t.Errorf("got %x, want %x", got, want)
	}

	rounded := must(mpi.AllReduce(world, grain.Sum[float64](), []float64{1, 1e16, -1e16, 0.3}[rank%4]))
	if spread := must(mpi.AllReduce(world, grain.MinMax[float64](), grain.Extremes[float64]{Min: rounded, Max: rounded})); spread.Min != spread.Max {
		t.Errorf("the ranks got sums from %v to %v", spread.Min, spread.Max)
	}
	wantError(t, second(mpi.AllReduce(world, grain.Reducer[int]{}, 1)), "no join")
	wantError(t, second(mpi.AllReduce(world, grain.NewReducer("", func(a, b string) string { return a + b }), "x")), "pointers")
}

func TestAllReduceView(t *testing.T) { graintest.Run(t, testAllReduceView) }

func testAllReduceView(t *testing.T, s *grain.Space) {
	for _, rows := range []int{0, 9, 401} { // the last is cut into blocks
		want := make([]int, rows*11)
		for r := range size {
			for i, x := range numbered(r, len(want)) {
				want[i] -= x
			}
		}
		for i, st := range storages {
			src, _ := st.matrix(s, rank, rows, 11)
			dst, _ := storages[(i+rank)%len(storages)].matrix(s, 99, rows, 11)
			check(t, mpi.AllReduceView(world, grain.Sum[int]().Finally(func(x int) int { return -x }), dst, src))
			graintest.Equal(t, dst, grain.Wrap2(want, rows, 11))
		}
	}
	for _, n := range []int{3, 200} {
		own, want := make([]float64, n), make([]float64, n)
		for i := range own {
			own[i], want[i] = float64(i), float64(i*size)
			if size > 2 { // the outermost ranks cancel
				own[i], want[i] = map[int]float64{0: 1e300, 1: float64(i), size - 1: -1e300}[rank], float64(i)
			}
		}
		v := must(grain.Upload(s, "v", own))
		check(t, mpi.AllReduceView(world, grain.ExactSum[float64](), v, v))
		graintest.Equal(t, v, grain.Wrap1(want))
	}
	one := must(grain.NewView0[int](s, "one"))
	check(t, mpi.AllReduceView(world, grain.Sum[int]().Finally(func(x int) int { return x + 7 }), one, one))
	if got := must(one.Download()); got[0] != 7 {
		t.Errorf("got %d, want 7", got[0])
	}
	wantError(t, mpi.AllReduceView(world, grain.Sum[int](), numberedMatrix(0, 2, 3), numberedMatrix(0, 3, 2)), "[2 3]", "[3 2]")
}
