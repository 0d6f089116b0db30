package patterns

import (
	"math"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/bench/internal/harness"
)

func init() { harness.Register("blackscholes", blackScholes) }

const interest, volatility = 0.02, 0.3

// blackScholes prices European options, which is bound by Exp, Log and Erf.
func blackScholes(b *harness.Bench) {
	space, n := b.Space, harness.Size(b, 1<<22, 1<<25, 10007)
	vector := func(label string) grain.View1[float64] { return harness.Must(grain.NewView1[float64](space, label, n)) }
	spot, strike, years, call, put := vector("spot"), vector("strike"), vector("years"), vector("call"), vector("put")
	harness.Check(grain.For(space, spot.Range(), func(i int) {
		s, k, t := option(i)
		spot.Set(i, s)
		strike.Set(i, k)
		years.Set(i, t)
	}))

	normal := func(x float64) float64 { return 0.5 + 0.5*math.Erf(x*(1/math.Sqrt2)) }
	t := b.Time(func() error {
		return grain.For(space, spot.Range(), func(i int) {
			s, k, t := spot.At(i), strike.At(i), years.At(i)
			spread, discounted := volatility*math.Sqrt(t), k*math.Exp(-interest*t)
			d := (math.Log(s/k) + (interest+0.5*volatility*volatility)*t) / spread
			price := s*normal(d) - discounted*normal(d-spread)
			call.Set(i, price)
			put.Set(i, price+discounted-s)
		})
	})

	calls, puts, stride := harness.Must(call.Mirror()), harness.Must(put.Mirror()), harness.Size(b, 7, 7, 1)
	b.Report("blackscholes", t, n, "Gitem/s", every(n/stride, func(j int) bool {
		s, k, t := option(j * stride)
		forward, spread := s*math.Exp(interest*t), volatility*math.Sqrt(t)
		price := func(sign float64) float64 {
			tail := func(x float64) float64 { return math.Erfc(-sign*x/math.Sqrt2) / 2 }
			d := math.Log(forward/k) / spread
			return sign * s / forward * (forward*tail(d+spread/2) - k*tail(d-spread/2))
		}
		return math.Abs(calls.At(j*stride)-price(1))+math.Abs(puts.At(j*stride)-price(-1)) <= 1e-11
	}))
}

func option(i int) (spot, strike, years float64) {
	return 5 + 25*harness.Uniform(1, i), 1 + 99*harness.Uniform(2, i), 0.25 + 9.75*harness.Uniform(3, i)
}
