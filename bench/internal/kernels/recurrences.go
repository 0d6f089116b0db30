package kernels

import (
	"math"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/bench/internal/harness"
)

// In these each step needs the one before, either from launch to launch or inside a point.

func init() {
	register("floyd", floyd)
	register("pathfinder", pathfinder)
	register("tridiagonal", tridiagonal)
}

// floyd finds all shortest paths in a complete graph, with a launch for each vertex that a path may pass through.
func floyd(b *harness.Bench) result {
	n := harness.Size(b, 300, 1500, 19)
	edge, edge0 := random2[int32](b, "edge", n, n, 1, 10000)
	distance := zeros2[int32](b, "distance", n, n)

	t := b.TimePrepared(b.Reps(), func() error { return grain.Copy(b.Space, distance, edge) }, func() error {
		for k := range n {
			harness.Check(grain.For2(b.Space, distance.Range(), func(i, j int) {
				if through := distance.At(i, k) + distance.At(k, j); through < distance.At(i, j) {
					distance.Set(i, j, through)
				}
			}))
		}
		return nil
	})

	out, from := harness.Must(distance.Mirror()), [...]int{0, n / 2, n - 1}
	var shortest [len(from)][]int32
	for s := range from {
		shortest[s] = dijkstra(n, from[s], edge0)
	}
	return result{t, n * n * n, "Gitem/s", verify(len(from)*n, func(p int) (got, want int32) {
		return out.At(from[p/n], p%n), shortest[p/n][p%n]
	})}
}

// dijkstra returns the lengths of the shortest paths of at least one edge from a vertex.
func dijkstra(n, from int, edge func(i, j int) int32) []int32 {
	distance, done := make([]int32, n), make([]bool, n)
	for j := range distance {
		distance[j] = edge(from, j)
	}
	for range n {
		nearest := -1
		for j, d := range distance {
			if !done[j] && (nearest < 0 || d < distance[nearest]) {
				nearest = j
			}
		}
		done[nearest] = true
		for j, d := range distance {
			distance[j] = min(d, distance[nearest]+edge(nearest, j))
		}
	}
	return distance
}

// pathfinder finds the cheapest way down a wall to each column, with a launch for each row.
func pathfinder(b *harness.Bench) result {
	rows, n := harness.Size(b, 64, 64, 5), harness.Size(b, 200000, 2000000, 301)
	wall, wall0 := random2[int32](b, "wall", rows, n, 0, 10, grain.LayoutRight)
	cost, next := zeros1[int32](b, "cost", n), zeros1[int32](b, "next", n)

	t := b.TimePrepared(b.Reps(), func() error { return grain.Fill(b.Space, cost, 0) }, func() error {
		for row := range rows {
			harness.Check(grain.For(b.Space, cost.Range(), func(j int) {
				next.Set(j, wall.At(row, j)+min(cost.At(max(j-1, 0)), cost.At(j), cost.At(min(j+1, n-1))))
			}))
			cost, next = next, cost
		}
		return nil
	})

	out := harness.Must(cost.Mirror())
	return result{t, rows * n, "Gitem/s", verify(n, func(j int) (got, want int32) {
		cone := make([]int32, 2*rows+1) // the costs of the columns from which j can be reached, which are two fewer in each row
		for row := range rows {
			reach := rows - 1 - row
			for c := range 2*reach + 1 {
				if column := j - reach + c; column >= 0 && column < n {
					cone[c] = wall0(row, column) + min(cone[c], cone[c+1], cone[c+2])
				} else {
					cone[c] = math.MaxInt32
				}
			}
		}
		return out.At(j), cone[0]
	})}
}

// tridiagonal solves many systems by Thomas's algorithm, with a point for each.
func tridiagonal(b *harness.Bench) result {
	systems, n := harness.Size(b, 30000, 300000, 37), harness.Size(b, 64, 64, 9)
	lower, lower0 := random2[float64](b, "lower", systems, n, -1, 0)
	diagonal, diagonal0 := random2[float64](b, "diagonal", systems, n, 2, 3)
	upper, upper0 := random2[float64](b, "upper", systems, n, -1, 0)
	rhs, rhs0 := random2[float64](b, "rhs", systems, n, -1, 1)
	factor, x := zeros2[float64](b, "factor", systems, n), zeros2[float64](b, "x", systems, n)

	t := b.Time(func() error {
		return grain.For(b.Space, grain.Range(0, systems), func(s int) {
			factor.Set(s, 0, upper.At(s, 0)/diagonal.At(s, 0))
			x.Set(s, 0, rhs.At(s, 0)/diagonal.At(s, 0))
			for k := 1; k < n; k++ {
				scale := 1 / (diagonal.At(s, k) - lower.At(s, k)*factor.At(s, k-1))
				factor.Set(s, k, upper.At(s, k)*scale)
				x.Set(s, k, (rhs.At(s, k)-lower.At(s, k)*x.At(s, k-1))*scale)
			}
			for k := n - 2; k >= 0; k-- {
				*x.Ptr(s, k) -= factor.At(s, k) * x.At(s, k+1)
			}
		})
	})

	out := harness.Must(x.Mirror())
	return result{t, 48 * systems * n, "GB/s", verify(systems*n, func(p int) (got, want float64) {
		s, k := p/n, p%n
		// Eliminating from one end turns the term of that side in equation k into value - slope*x[k].
		eliminate := func(end, step int, behind, ahead func(s, k int) float64) (value, slope float64) {
			for i := end; i != k; i += step {
				pivot := diagonal0(s, i) - behind(s, i)*slope
				value, slope = (rhs0(s, i)-behind(s, i)*value)/pivot, ahead(s, i)/pivot
			}
			return behind(s, k) * value, behind(s, k) * slope
		}
		below, belowSlope := eliminate(0, 1, lower0, upper0)
		above, aboveSlope := eliminate(n-1, -1, upper0, lower0)
		return out.At(s, k), (rhs0(s, k) - below - above) / (diagonal0(s, k) - belowSlope - aboveSlope)
	})}
}
