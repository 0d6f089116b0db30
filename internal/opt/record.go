package opt

import "github.com/grainhpc/grain/internal/kir"

// Record returns the run of statements that a store is in, if together they store whole, consecutive elements of two or four equal
// fields each, such as complex numbers. The lanes can then interleave the fields in registers, and store whole vectors.
func (s *Shapes) Record(store *kir.Value) []*kir.Value {
	if s.records == nil {
		s.records = map[*kir.Value][]*kir.Value{}
		s.findRecords(s.region.Body)
	}
	return s.records[store]
}

func (s *Shapes) findRecords(b *kir.Block) {
	if b == nil {
		return
	}
	for i, stmt := range b.Stmts {
		s.findRecords(stmt.Body)
		s.findRecords(stmt.Else)
		if stmt.Op != kir.Store || s.records[stmt] != nil {
			continue
		}
		for _, fields := range []int{2, 4} {
			if i+fields <= len(b.Stmts) && s.isRecord(b.Stmts[i:i+fields]) {
				for _, field := range b.Stmts[i : i+fields] {
					s.records[field] = b.Stmts[i : i+fields]
				}
			}
		}
	}
}

func (s *Shapes) isRecord(run []*kir.Value) bool {
	size := run[0].Args[1].Type.Size()
	if s.Of(run[0].Args[0]) != (Shape{Step: int64(len(run) * size)}) {
		return false
	}
	base, start := displacement(run[0].Args[0])
	for k, field := range run {
		if field.Op != kir.Store || field.Args[1].Type == kir.Bool || field.Args[1].Type.Size() != size {
			return false
		}
		if b, offset := displacement(field.Args[0]); b != base || offset != start+int64(k*size) {
			return false
		}
	}
	return true
}

// displacement splits the constant bytes off an address.
func displacement(p *kir.Value) (base *kir.Value, bytes int64) {
	for p.Op == kir.Offset && p.Args[1].Op == kir.Const {
		p, bytes = p.Args[0], bytes+p.Args[1].Aux*p.Aux
	}
	return p, bytes
}
