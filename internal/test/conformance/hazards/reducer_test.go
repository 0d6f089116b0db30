//go:build long

package hazards

import (
	"math"

	"github.com/grainhpc/grain"
)

var inReducers = map[string]plant{
	"a mean of means": {"not associative", "", nil, func(w world, bug bool) error {
		r := grain.NewReducer(0, func(a, b float64) float64 { return (a + b) / either(bug, 2.0, 1) })              // here: a mean of means
		_, err := grain.Reduce(w.Space, grain.Range(0, n), r, func(i int) float64 { return math.Sin(float64(i)) }) // there: a mean of means
		return err
	}},
	"a distance": {"not associative", "", nil, func(w world, bug bool) error {
		r := grain.NewReducer(0, func(a, b int) int { return either(bug, max(a-b, b-a), max(a, b)) }) // here: a distance
		_, err := grain.Reduce(w.Space, grain.Range(0, n), r, func(i int) int { return i * i })       // there: a distance
		return err
	}},
	"ties kept in order": {"not commutative", "", nil, func(w world, bug bool) error {
		type best struct{ value, at int }
		r := grain.NewReducer(best{-1, 0}, func(a, b best) best { // here: ties kept in order
			return either(b.value > a.value || !bug && b.value == a.value && b.at < a.at, b, a)
		})
		_, err := grain.Reduce(w.Space, grain.Range(0, n), r, func(i int) best { return best{i % 2, i} }) // there: ties kept in order
		return err
	}},
	"maps composed by Reduce": {"not commutative", "", nil, func(w world, bug bool) (err error) {
		type affine struct{ scale, shift float32 }
		r := grain.NewReducer(affine{1, 0}, func(f, g affine) affine { return affine{f.scale * g.scale, f.shift*g.scale + g.shift} }) // here: maps composed by Reduce
		value := func(i int) affine { return affine{0.9 + float32(i%3)/10, float32(i%7) - 3} }
		if bug {
			_, err = grain.Reduce(w.Space, grain.Range(0, n), r, value) // there: maps composed by Reduce
		} else {
			_, err = grain.Scan(w.Space, grain.Range(0, n), r, value, func(int, affine, affine) {})
		}
		return err
	}},
	"a minimum from zero": {"not an identity", "", nil, func(w world, bug bool) error {
		r := grain.NewReducer(either(bug, 0, math.MaxInt), func(a, b int) int { return min(a, b) }) // here: a minimum from zero
		_, err := grain.Reduce(w.Space, grain.Range(0, n), r, func(i int) int { return i + 1 })     // there: a minimum from zero
		return err
	}},
	"a scan from one": {"not an identity", "", nil, func(w world, bug bool) error {
		r := grain.NewReducer(either(bug, 1, 0), func(a, b int) int { return (a + b) % 7 })                       // here: a scan from one
		_, err := grain.Scan(w.Space, grain.Range(0, n), r, func(i int) int { return i }, func(int, int, int) {}) // there: a scan from one
		return err
	}},
	"squares in a team's join": {"not associative", "", nil, func(w world, bug bool) error {
		r := grain.NewReducer(0, func(a, b int) int { return a + either(bug, b*b, b) }) // here: squares in a team's join
		out := w.ints("out", 4)
		return grain.For(w.Space, grain.Teams(1, 4), func(t grain.Team) { // there: squares in a team's join
			out.Set(t.Rank(), grain.NestedReduce(t.ThreadRange(0, 20), r, func(i int) int { return i }))
		})
	}},
}
