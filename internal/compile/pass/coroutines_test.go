package pass

import (
	"slices"
	"testing"

	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/kir/kirtest"
)

func TestThreadsThatNeverYieldAreALoop(t *testing.T) {
	s := kirtest.New()
	s.Set(s.Local(8, nil), s.Int(0), s.Pure(kir.Builtin, kir.I64, kir.Rank))
	counts(t, after(t, s, nil, interleave, coroutines), map[kir.Op]int{kir.Interleave: 0, kir.Loop: 1, kir.Heap: 0, kir.Local: 1})
}

func TestSegmentsRestoreWhatTheyUse(t *testing.T) {
	s := kirtest.New()
	early, late, looped := s.Get(s.Data, s.Int(0)), s.Get(s.Data, s.Int(1)), s.Get(s.Data, s.Int(2))
	early.Name, late.Name, looped.Name = "early", "late", "looped"
	s.Set(s.Other, s.Int(0), early)
	s.Count(s.Int(0), s.N, 1, func(j *kir.Value) {
		j.Name = "j"
		s.Set(s.Other, s.Int(0), looped)
		s.Emit(kir.Barrier, kir.Void)
	})
	s.Set(s.Other, s.Int(0), late)

	var restored []string
	for _, segment := range findSegments(kirtest.Find(after(t, s, nil, interleave), kir.Interleave)[0], kir.Yield, func(*kir.Value) bool { return false }).list {
		names := ""
		for _, v := range segment.restored {
			names += " " + v.Name
		}
		restored = append(restored, names)
	}
	if want := []string{"", " j looped", " j", " late"}; !slices.Equal(restored, want) {
		t.Errorf("the segments restore %q, want %q", restored, want)
	}
	counts(t, after(t, s, nil, interleave, coroutines), map[kir.Op]int{kir.Interleave: 0, kir.Yield: 0, kir.Turn: 0, kir.Heap: 1})
}
