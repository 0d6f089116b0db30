package pass

import (
	"testing"

	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/kir/kirtest"
)

func TestUnreadDropsOnlyStoresThatNothingCanSee(t *testing.T) {
	s := kirtest.New()
	unused, loaded, escaped := s.Local(16, nil), s.Local(16, nil), s.Local(16, nil)
	for _, local := range []*kir.Value{unused, loaded, escaped} {
		s.Set(local, s.N, s.M)
	}
	s.Set(s.Data, s.N, s.Get(loaded, s.M))
	s.Set(s.Other, s.N, s.Offset(escaped, s.M, 8))
	counts(t, after(t, s, &Context{}, unread), map[kir.Op]int{kir.Local: 2, kir.Store: 4})
}
