package record

import (
	"errors"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/graintest"
)

func TestFreeTakesTemporariesAndVariables(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		compiledOnly(t, s)
		for _, failure := range []error{nil, errors.New("the function's own error")} {
			var spare vector
			var total grain.View0[float64]
			home := 2.0
			r, err := record(s, func(s *grain.Space) error {
				v, release, err := grain.NewTemporary[float64](s, "spare", 3)
				defer release()
				spare, total = v, must(grain.RecordVariable(s, "total", &home))
				return errors.Join(err, failure, grain.Fill(s, v, 5), grain.ReduceInto(s, v.Range(), grain.Sum[float64](), total, v.At))
			})
			if failure == nil {
				if check(t, errors.Join(err, r.Replay())); home != 15 {
					t.Errorf("the variable is %v, want 15", home)
				}
				r.Free()
			}
			refused(t, grain.Fill(s, spare, 0), `"spare": used after Free`)
			refused(t, grain.Fill(s, total, 0), `"total": used after Free`)
		}
	})
}

func TestOverlappingVariables(t *testing.T) {
	graintest.Run(t, func(t *testing.T, s *grain.Space) {
		compiledOnly(t, s)
		var pair [2]int
		r := must(record(s, func(s *grain.Space) error {
			first, second := must(grain.RecordVariable(s, "first", &pair[0])), must(grain.RecordVariable(s, "second", &pair[1]))
			must(grain.RecordVariable(s, "empty", new(struct{})))
			_, err := grain.RecordVariable(s, "pair", &pair)
			refused(t, err, `"pair" overlaps "first"`)
			return errors.Join(grain.Fill(s, first, 3), grain.Fill(s, second, 4))
		}))
		if check(t, r.Replay()); pair != [2]int{3, 4} {
			t.Errorf("the pair is %v, want [3 4]", pair)
		}
	})
}
