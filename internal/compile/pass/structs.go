package pass

import (
	"github.com/grainhpc/grain/internal/compile/analysis"
	"github.com/grainhpc/grain/internal/compile/kir"
)

// A struct run is consecutive stores that together store whole, consecutive elements of two or four equal fields each, such as
// complex numbers. The lanes can then interleave the fields in registers, and store whole vectors.
type structRuns map[*kir.Value][]*kir.Value // by each of their stores

func findStructRuns(region *kir.Value, shapes *analysis.Shapes) structRuns {
	runs := structRuns{}
	region.Walk(func(s *kir.Value) {
		runs.find(s.Body, shapes)
		runs.find(s.Else, shapes)
	})
	return runs
}

func (runs structRuns) find(b *kir.Block, shapes *analysis.Shapes) {
	if b == nil {
		return
	}
	for i, s := range b.Stmts {
		if s.Op != kir.Store || runs[s] != nil {
			continue
		}
		for _, fields := range []int{2, 4} {
			if i+fields <= len(b.Stmts) && storesStructs(b.Stmts[i:i+fields], shapes) {
				for _, field := range b.Stmts[i : i+fields] {
					runs[field] = b.Stmts[i : i+fields]
				}
			}
		}
	}
}

func storesStructs(run []*kir.Value, shapes *analysis.Shapes) bool {
	size := run[0].Args[1].Type.Size()
	if shapes.Of(run[0].Args[0]) != (analysis.Shape{Step: int64(len(run) * size)}) {
		return false
	}
	base, start := run[0].Args[0].Displacement()
	for k, field := range run {
		if field.Op != kir.Store || field.Args[1].Type == kir.Bool || field.Args[1].Type.Size() != size {
			return false
		}
		if b, offset := field.Args[0].Displacement(); b != base || offset != start+int64(k*size) {
			return false
		}
	}
	return true
}
