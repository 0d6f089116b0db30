package pass

import (
	"testing"

	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/kir/kirtest"
)

func TestYieldsKeepWhatIsUsedLater(t *testing.T) {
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
	kept := ""
	for _, v := range kirtest.Find(after(t, s, nil, interleave, place, yields), kir.Yield)[0].Args {
		kept += " " + v.Name
	}
	if want := " late looped j"; kept != want {
		t.Errorf("it keeps%s, want%s", kept, want)
	}
}
