//go:build long

package hazards

import (
	"errors"

	"github.com/grainhpc/grain"
)

var inMemory = map[string]plant{
	"adding to NoInit": {"never written", "x", nil, func(w world, bug bool) error {
		x := w.ints("x", n, either(bug, []grain.ViewOption{grain.NoInit}, nil)...)
		return grain.For(w.Space, x.Range(), func(i int) { *x.Ptr(i) += i }) // here: adding to NoInit
	}},
	"the last element left out": {"never written", "x", []int{n - 1}, func(w world, bug bool) error {
		x := w.ints("x", n, grain.NoInit)
		err := grain.Fill(w.Space, x.Slice(0, 0, either(bug, n-1, n)), 1)
		_, summing := grain.Reduce(w.Space, x.Range(), grain.Sum[int](), func(i int) int { return x.At(i) }) // here: the last element left out
		return errors.Join(err, summing)
	}},
	"a field left out": {"never written", "atoms", nil, func(w world, bug bool) error {
		type atom struct {
			_            int8
			mass, charge float32
		}
		atoms := must(grain.NewView1[atom](w.Space, "atoms", n, grain.NoInit))
		err := grain.For(w.Space, atoms.Range(), func(i int) { atoms.Ptr(i).mass = 1 })
		_, summing := grain.Reduce(w.Space, atoms.Range(), grain.Sum[float32](), func(i int) float32 {
			if bug {
				return atoms.At(i).charge // here: a field left out
			}
			return atoms.At(i).mass
		})
		return errors.Join(err, summing)
	}},
	"an update of a struct with padding": {"never written", "tally", []int{1}, func(w world, bug bool) error {
		type tally struct {
			seen  bool
			count int32
		}
		x := must(grain.NewView1[tally](w.Space, "tally", 2, grain.NoInit))
		return grain.For(w.Space, grain.Range(0, 1), func(i int) {
			x.Set(i, tally{})
			grain.AtomicUpdate(x.Ptr(either(bug, 1, 0)), func(t tally) tally { return tally{true, t.count + 1} }) // here: an update of a struct with padding
		})
	}},
	"a copy of what was never written": {"never written", "y", []int{6}, func(w world, bug bool) error {
		x, y := must(grain.NewView1[int8](w.Space, "x", 16, grain.NoInit)), must(grain.NewView1[int8](w.Space, "y", 16))
		err := errors.Join(grain.Fill(w.Space, x.Slice(0, 0, 6), 1), grain.Copy(w.Space, y, x))
		_, summing := grain.Reduce(w.Space, grain.Range(0, either(bug, 7, 6)), grain.Sum[int8](), func(i int) int8 {
			return y.At(i) // here: a copy of what was never written
		})
		return errors.Join(err, summing)
	}},
	"an unwritten index": {"never written", "at", nil, func(w world, bug bool) error {
		at, x := w.ints("at", n, either(bug, []grain.ViewOption{grain.NoInit}, nil)...), w.ints("x", 1)
		_, err := grain.Reduce(w.Space, at.Range(), grain.Sum[int](), func(i int) int {
			j := at.At(i) // here: an unwritten index
			return x.At(j + either(bug, 1, 0))
		})
		return err
	}},
	"a histogram in scratch that is not cleared": {"never written", "", []int{3}, func(w world, bug bool) error {
		bins := grain.TeamScratch[int32](0, 4)
		return grain.For(w.Space, grain.Teams(3, 4), func(t grain.Team) {
			if !bug || t.Rank() < 3 {
				bins.Slice(t)[t.Rank()] = 0
			}
			t.Barrier()
			grain.AtomicFetchAdd(&bins.Slice(t)[3-t.Rank()], 1) // here: a histogram in scratch that is not cleared
		})
	}},
	"scratch from the team before": {"never written", "", []int{0}, func(w world, bug bool) error {
		kept := grain.TeamScratch[int](1, 1)
		_, err := grain.Reduce(w.Space, grain.Teams(4, 1), grain.Sum[int](), func(t grain.Team) int {
			if !bug || t.LeagueRank() == 0 {
				kept.Slice(t)[0] = 1
			}
			return kept.Slice(t)[0] // here: scratch from the team before
		})
		return err
	}},
	"an alias of a freed view": {"after Free", "x", nil, func(w world, bug bool) error {
		x := w.ints("x", n)
		half := x.Slice(0, 0, n/2)
		if bug {
			x.Free() // there: an alias of a freed view
		}
		defer x.Free()
		return grain.For(w.Space, half.Range(), func(i int) {
			half.Set(i, i) // here: an alias of a freed view
		})
	}},
}
