package kernels

import (
	"errors"
	"math"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/bench/internal/harness"
)

// These work on dense matrices.

func init() {
	register("matmul", matmul)
	register("ltimes", ltimes)
	register("softmax", softmax)
	register("backprop", backprop)
}

// matmul multiplies square matrices, with a point for each element of the product.
func matmul(b *harness.Bench) result {
	n := harness.Size(b, 400, 2000, 23)
	left, left0 := random2[float64](b, "left", n, n, -1, 1)
	right, right0 := random2[float64](b, "right", n, n, -1, 1)
	product := zeros2[float64](b, "product", n, n)

	t := b.Time(func() error {
		return grain.For2(b.Space, product.Range(), func(i, j int) {
			sum := 0.0
			for k := range n {
				sum += left.At(i, k) * right.At(k, j)
			}
			product.Set(i, j, sum)
		})
	})

	out := harness.Must(product.Mirror())
	return result{t, 2 * n * n * n, "Gflop/s", verify(n*n, func(p int) (got, want float64) {
		for k := range n {
			want += left0(p/n, k) * right0(k, p%n)
		}
		return out.At(p/n, p%n), want
	})}
}

// ltimes adds the moments of an angular flux to each zone and energy group, as a transport code such as Kripke does.
func ltimes(b *harness.Bench) result {
	zones, groups, moments, directions := harness.Size(b, 1000, 16000, 5), harness.Size(b, 32, 32, 3), 25, 64
	ell, ell0 := random2[float64](b, "ell", moments, directions, -1, 1)
	psi, psi0 := random3[float64](b, "psi", zones, groups, directions, 0, 1)
	phi := zeros3[float64](b, "phi", zones, groups, moments)

	t := b.TimePrepared(b.Reps(), func() error { return grain.Fill(b.Space, phi, 1) }, func() error {
		return grain.For3(b.Space, phi.Range(), func(z, g, m int) {
			sum := 0.0
			for d := range directions {
				sum += ell.At(m, d) * psi.At(z, g, d)
			}
			*phi.Ptr(z, g, m) += sum
		})
	})

	out := harness.Must(phi.Mirror())
	return result{t, 2 * phi.Len() * directions, "Gflop/s", verify(phi.Len(), func(p int) (got, want float64) {
		z, g, m := p/moments/groups, p/moments%groups, p%moments
		for d := range directions {
			want += ell0(m, d) * psi0(z, g, d)
		}
		return out.At(z, g, m), 1 + want
	})}
}

// softmax normalises the exponentials of each row, with a team for each.
func softmax(b *harness.Bench) result {
	rows, n := harness.Size(b, 4096, 65536, 7), harness.Size(b, 1024, 1024, 301)
	x, x0 := random2[float32](b, "x", rows, n, -4, 4, grain.LayoutRight)
	y := zeros2[float32](b, "y", rows, n, grain.LayoutRight)

	exp := func(x float32) float32 { return float32(math.Exp(float64(x))) }
	t := b.Time(func() error {
		return grain.For(b.Space, grain.Teams(rows, grain.Auto), func(team grain.Team) {
			i, row := team.LeagueRank(), team.ThreadRange(0, n)
			most := grain.NestedReduce(row, grain.Max[float32](), func(j int) float32 { return x.At(i, j) })
			sum := grain.NestedReduce(row, grain.Sum[float32](), func(j int) float32 { return exp(x.At(i, j) - most) })
			for j := range row.All() {
				y.Set(i, j, exp(x.At(i, j)-most)/sum)
			}
		})
	})

	out := harness.Must(y.Mirror())
	return result{t, 8 * rows * n, "GB/s", verify(rows*n, func(p int) (got, want float32) {
		i, j, sum := p/n, p%n, 0.0
		for k := range n {
			sum += math.Exp(float64(x0(i, k) - x0(i, j)))
		}
		return out.At(i, j), float32(1 / sum)
	})}
}

// backprop adjusts the weights between a wide layer and a narrow one, with momentum.
func backprop(b *harness.Bench) result {
	const rate, momentum = 0.3, 0.3
	inputs, hidden := harness.Size(b, 1<<18, 1<<21, 101), 17
	activity, activity0 := random1[float32](b, "activity", inputs, 0, 1)
	delta, delta0 := random1[float32](b, "delta", hidden, -1, 1)
	first, weight0 := random2[float32](b, "weight", inputs, hidden, -1, 1)
	weight, change := zeros2[float32](b, "weight", inputs, hidden), zeros2[float32](b, "change", inputs, hidden)

	reset := func() error { return errors.Join(grain.Copy(b.Space, weight, first), grain.Fill(b.Space, change, 0.5)) }
	t := b.TimePrepared(b.Reps(), reset, func() error {
		return grain.For2(b.Space, weight.Range(), func(i, j int) {
			step := rate*delta.At(j)*activity.At(i) + momentum*change.At(i, j)
			*weight.Ptr(i, j) += step
			change.Set(i, j, step)
		})
	})

	weights, changes := harness.Must(weight.Mirror()), harness.Must(change.Mirror())
	return result{t, 16 * inputs * hidden, "GB/s", verify(inputs*hidden, func(p int) (got, want float32) {
		i, j := p/hidden, p%hidden
		return weights.At(i, j) + changes.At(i, j), weight0(i, j) + 2*(rate*delta0(j)*activity0(i)+momentum*0.5)
	})}
}
