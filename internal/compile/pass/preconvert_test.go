package pass

import (
	"testing"

	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/kir/kirtest"
)

func TestPreconvertStaysWithinTheArguments(t *testing.T) {
	const ints = mostParams - 11 // with the region, that leaves room for ten
	s := kirtest.New()
	for i := range ints {
		s.Set(s.Data, s.Int(0), s.Convert(kir.F64, s.Param(kir.I64, 4+i)))
	}
	counts(t, after(t, s, nil, preconvert), map[kir.Op]int{kir.Param: 1 + ints, kir.Convert: ints - 10})
}
