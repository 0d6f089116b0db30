package pass

import (
	"testing"

	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/kir/kirtest"
)

func TestWatchTellsOfSharedMemoryAlone(t *testing.T) {
	s := kirtest.New()
	x := s.Get(s.Other, s.N)
	x.Site = new(kir.Site)
	for _, region := range []*kir.Value{s.Data, s.Other, s.Local(8, nil), s.Pure(kir.Scratch, kir.Ptr, kir.Index(0), s.Other)} {
		s.Set(region, s.Int(0), x)
	}
	k := after(t, s, &Context{Shared: func(region int) bool { return region == s.Data.Input() }}, watch)
	if told := kirtest.Find(k, kir.Tell); len(told) != 2 || told[0].Args[0].Aux != s.Data.Aux || told[1].Args[0].Op != kir.Scratch {
		t.Errorf("want the stores to input 2 and to scratch told of in\n%s", k)
	}
}
