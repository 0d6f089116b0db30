package pass

import (
	"testing"

	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/kir/kirtest"
)

func TestUnrollOnlyWhatAsks(t *testing.T) {
	for flags, stores := range map[kir.Flags]int{0: 1, kir.Unroll: unrolledTurns + 1} {
		s := kirtest.New()
		s.Count(s.Int(0), s.N, 32, s.Clear).Flags = flags
		counts(t, after(t, s, new(Context), counted, unroll), map[kir.Op]int{kir.Store: stores})
	}
}

func TestUnrollKeepsAWalkOfALongArrayRolled(t *testing.T) {
	s := kirtest.New()
	s.Count(s.Int(0), s.N, 1, func(j *kir.Value) { s.Set(s.Local(2*longLocal, nil), j, j) })
	if k := after(t, s, new(Context), unroll); !kirtest.Find(k, kir.Loop)[0].Is(kir.Rolled) {
		t.Errorf("got\n%s", k)
	}
}
