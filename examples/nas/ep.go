package main

import (
	"fmt"
	"math"

	"github.com/grainhpc/grain"
)

// A tally sums up pairs (X, Y) of Gaussian deviates.
type tally struct {
	x, y, absX, absY float64
	annuli           [10]int // how many have each ⌊max(|X|, |Y|)⌋
}

func (a tally) plus(b tally) tally {
	a.x, a.y, a.absX, a.absY = a.x+b.x, a.y+b.y, a.absX+b.absX, a.absY+b.absY
	for l := range a.annuli {
		a.annuli[l] += b.annuli[l]
	}
	return a
}

type epClass struct {
	trials int
	pairs  int
	want   tally
}

var epClasses = map[string]problem{
	"S": epClass{1 << 24, 13176389, tally{
		-3.247834652034740e+3, -6.958407078382297e+3, 1.051299420395306e+7, 1.051517131857535e+7,
		[10]int{6140517, 5865300, 1100361, 68546, 1648, 17},
	}},
	"W": epClass{1 << 25, 26354769, tally{
		-2.863319731645753e+3, -6.320053679109499e+3, 2.102505525182392e+7, 2.103162209578822e+7,
		[10]int{12281576, 11729692, 2202726, 137368, 3371, 36},
	}},
	"A": epClass{1 << 28, 210832767, tally{
		-4.295875165629892e+3, -1.580732573678431e+4, 1.682235632304711e+8, 1.682195123368299e+8,
		[10]int{98257395, 93827014, 17611549, 1110028, 26536, 245},
	}},
}

const (
	epSeed generator = 271828183

	epBatch = 128     // trials at one point of the range: enough to pay for its skip
	epRound = 1 << 24 // trials in one launch: enough batches to fill a GPU
)

func (c epClass) String() string { return fmt.Sprintf("EP, %d trials", c.trials) }

// ep is the "embarrassingly parallel" benchmark: Marsaglia's polar method, on one stream of random numbers.
type ep struct {
	epClass
	space *grain.Space
	total tally
}

func (c epClass) prepare(space *grain.Space) (benchmark, error) {
	_, err := sample(space, 0, epRound/64)
	return &ep{epClass: c, space: space}, err
}

func (e *ep) work() (int, float64) { return e.trials / epRound, 2 * float64(e.trials) }

func (e *ep) round(r int) error {
	part, err := sample(e.space, r*epRound, (r+1)*epRound)
	e.total = e.total.plus(part)
	return err
}

// sample tallies the trials from lo up to hi, which are multiples of epBatch.
func sample(space *grain.Space, lo, hi int) (tally, error) {
	batches := grain.Range(lo/epBatch, hi/epBatch).Label("ep")
	return grain.Reduce(space, batches, grain.NewReducer(tally{}, tally.plus), func(batch int) (sum tally) {
		random := epSeed.skip(2 * epBatch * batch)
		for range epBatch {
			x := 2*random.next() - 1
			y := 2*random.next() - 1
			if t := x*x + y*y; t <= 1 {
				f := math.Sqrt(-2 * math.Log(t) / t)
				x, y = x*f, y*f
				sum.x += x
				sum.y += y
				sum.absX += math.Abs(x)
				sum.absY += math.Abs(y)
				// Indexing so long an array by the annulus would move the tally out of registers, and rule out vectors.
				annulus := int(max(math.Abs(x), math.Abs(y)))
				for l := range sum.annuli {
					if l == annulus {
						sum.annuli[l]++
					}
				}
			}
		}
		return sum
	})
}

func (e *ep) results() ([]result, error) {
	got, pairs := e.total, 0
	for _, n := range got.annuli {
		pairs += n
	}
	return []result{
		approximately("sum of X", got.x, e.want.x),
		approximately("sum of Y", got.y, e.want.y),
		approximately("sum of |X|", got.absX, e.want.absX),
		approximately("sum of |Y|", got.absY, e.want.absY),
		exactly("accepted pairs", pairs, e.pairs),
		exactly("annuli", got.annuli, e.want.annuli),
	}, nil
}
