package fuse

import (
	"slices"

	"github.com/grainhpc/grain/internal/compile/kir"
)

// A march writes the turns of a warp that goes down its strip.
type march struct {
	*writer
	*Pipeline
	Cut

	lane  *kir.Value
	first [Axes]*kir.Value // the first cell of lane 0
	end   *kir.Value       // of the warp's layers
	owns  *kir.Value       // the lane is not in the margin

	within *Box // the core, in the code for warps that stay there

	// Each window starts with the oldest layer that the present turn reads. That of a source goes on with those loaded ahead.
	windows  map[*version][]layer
	shuffled map[neighbour]*kir.Value
}

// A layer has a thread's words of a version, one for each of its rows.
type layer []*kir.Value

// A neighbour is the value that the thread some lanes on has.
type neighbour struct {
	value *kir.Value
	lanes int
}

// word returns the type in which a field is held, which a shuffle can move.
func (m *march) word(field int) kir.Type { return kir.Integer(max(m.Fields[field].Size, 4), false) }

// element returns the type in which a field is loaded and stored.
func (m *march) element(field int) kir.Type { return kir.Integer(m.Fields[field].Size, false) }

func (m *march) push(v *version, l layer) { m.windows[v] = append(m.windows[v], l) }

// eachRow returns the layer of what f gives for each row of v, counted from the thread's first own one.
func (m *march) eachRow(v *version, f func(row int) *kir.Value) layer {
	l := make(layer, v.rows(m.Rows))
	for i := range l {
		l[i] = f(v.margin.Lo[RowAxis] + i)
	}
	return l
}

// cell returns the thread's in a row and a layer.
func (m *march) cell(row int, layer *kir.Value) [Axes]*kir.Value { return m.cellOf(m.lane, row, layer) }

func (m *march) cellOf(lane *kir.Value, row int, layer *kir.Value) [Axes]*kir.Value {
	column := m.add(m.first[LaneAxis], lane)
	if m.IsLine() {
		return [Axes]*kir.Value{m.add(column, m.mul(layer, m.Int(m.Width))), m.Int(0), m.Int(0)}
	}
	return [Axes]*kir.Value{column, m.add(m.first[RowAxis], m.Int(row)), layer}
}

// inside returns whether a cell is in a box.
func (m *march) inside(cell [Axes]*kir.Value, b Box) *kir.Value {
	if m.within != nil {
		return m.Bool(m.within.Cells() > 0 && b.Holds(*m.within))
	}
	is := m.Bool(true)
	for a, x := range cell {
		if m.Fields[0].Stride[a] != 0 {
			is = m.and(is, m.between(x, m.size(b.Lo[a]), m.size(b.Hi[a])))
		}
	}
	return is
}

// address returns that of a field's cell in a region. If the cell may be outside the field, it is kept within the region, where any load is harmless.
func (m *march) address(field int, region Input, cell [Axes]*kir.Value, mayBeOutside bool) *kir.Value {
	f, unit := &m.Fields[field], 0
	for _, stride := range f.Stride {
		unit = gcd(unit, stride)
	}
	index := m.Int(0)
	for a, x := range slices.Backward(cell[:]) {
		index = m.add(index, m.mul(x, m.Int(f.Stride[a]/unit)))
	}
	if mayBeOutside && m.within == nil {
		index = m.clamp(index, m.Int(0), m.size((region.Bytes-f.Start-f.Size)/unit))
	}
	return m.Offset(m.Offset(m.region(region), index, unit), m.Int(f.Start), 1)
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

func (m *march) load(field int, cell [Axes]*kir.Value) *kir.Value {
	return m.Convert(m.word(field), m.Emit(kir.Load, m.element(field), m.address(field, m.Fields[field].From, cell, true)))
}

// fetch loads the sources for some turns from one on. In place of a layer that the warp does not need, it loads one that the cache has.
func (m *march) fetch(turn *kir.Value) {
	for i := range m.Ahead {
		for _, v := range m.sources {
			if !v.wanted {
				continue
			}
			lo, last := m.add(m.first[MarchAxis], m.Int(v.margin.Lo[MarchAxis])), m.add(m.end, m.Int(v.margin.Hi[MarchAxis]-1))
			at := m.clamp(m.add(turn, m.Int(v.lead+i)), lo, last)
			m.push(v, m.eachRow(v, func(row int) *kir.Value { return m.load(v.field, m.cell(row, at)) }))
			at = m.clamp(m.add(turn, m.Int(v.lead+i+m.Warmed)), lo, last)
			for row := 0; row < m.Rows && m.Warmed > 0; row++ {
				m.Emit(kir.Warm, kir.Void, m.address(v.field, m.Fields[v.field].From, m.cell(row, at), true))
			}
		}
	}
}

// take emits a turn.
func (m *march) take(turn *kir.Value) {
	m.shuffled = map[neighbour]*kir.Value{}
	for _, v := range m.sources {
		m.store(v, turn)
	}
	for i := range m.computed {
		if c := &m.computed[i]; c.wanted {
			m.compute(&m.Stages[i], c, m.add(turn, m.Int(c.lead)))
			for _, v := range c.versions {
				m.store(v, turn)
			}
		}
	}
	for v := range m.versions {
		m.windows[v] = m.windows[v][1:]
	}
}

// read returns the word of v at an offset from the thread's cell in a row of the layer that has some lead.
func (m *march) read(v *version, row, lead int, offset Point) *kir.Value {
	own := m.windows[v][lead+offset[MarchAxis]-v.oldest][row+offset[RowAxis]-v.margin.Lo[RowAxis]]
	n := neighbour{own, offset[LaneAxis]}
	if n.lanes == 0 {
		return own
	}
	if m.shuffled[n] == nil {
		from := m.Convert(kir.I32, m.and(m.add(m.lane, m.Int(n.lanes)), m.Int(m.Lanes-1)))
		m.shuffled[n] = m.Emit(kir.Shuffle, own.Type, m.Const(kir.U32, -1), own, from)
	}
	return m.shuffled[n]
}

// compute adds a layer to each version that a stage makes.
func (m *march) compute(s *Stage, c *computation, at *kir.Value) {
	results := map[int]map[int]*kir.Value{} // by row and field
	for i := range c.rows(m.Rows) {
		row := c.margin.Lo[RowAxis] + i
		results[row] = m.call(s, c, row, m.cell(row, at))
	}
	for _, v := range c.versions {
		m.push(v, m.eachRow(v, func(row int) *kir.Value {
			cell, result := m.cell(row, at), results[row][v.field]
			switch inside := m.inside(cell, s.Box); {
			case v.under != nil:
				return m.Op(kir.Select, inside, result, m.read(v.under, row, c.lead, Point{}))
			case v.patched:
				patch := m.variable(m.Const(result.Type, 0))
				m.when(m.Op(kir.Not, inside), func() { m.Emit(kir.Store, kir.Void, patch, m.load(v.field, cell)) })
				return m.Op(kir.Select, inside, result, m.Emit(kir.Load, result.Type, patch))
			}
			return result
		}))
	}
}

// variable returns the address of a new one. It stays in registers, and hides its value from the passes that could change a rounding.
func (m *march) variable(first *kir.Value) *kir.Value {
	local := m.Local(first.Type.Size(), nil)
	m.Emit(kir.Store, kir.Void, local, first)
	return local
}

// call emits a stage's body for a cell, and returns the words that it stores, by field.
func (m *march) call(s *Stage, c *computation, row int, cell [Axes]*kir.Value) map[int]*kir.Value {
	variables := map[Cell]*kir.Value{}
	for _, r := range c.reads {
		variables[r.Cell] = m.variable(m.read(r.version, row, c.lead, r.Offset))
	}
	for _, v := range c.versions {
		if own := (Cell{Field: v.field}); variables[own] == nil {
			variables[own] = m.variable(m.Const(m.word(v.field), 0))
		}
	}
	var offsets [Axes]*kir.Value
	for a, extent := range s.Box.Extents() {
		offsets[a] = m.sub(cell[a], m.size(s.Box.Lo[a]))
		if !m.inside(cell, s.Box).IsConst(1) {
			offsets[a] = m.clamp(offsets[a], m.Int(0), m.size(extent-1))
		}
	}
	m.copying(s.Kernel, func(v *kir.Value) (*kir.Value, bool) {
		cell, ok := s.Cells[v]
		switch variable := variables[cell]; {
		case !ok || variable == nil: // a store that nothing wants
			return nil, ok
		case v.Op == kir.Load:
			return m.reinterpret(v.Type, m.Convert(m.element(cell.Field), m.Emit(kir.Load, m.word(cell.Field), variable))), true
		default:
			return m.Emit(kir.Store, kir.Void, variable, m.Convert(m.word(cell.Field), m.reinterpret(m.element(cell.Field), m.Value(v.Args[1])))), true
		}
	})
	m.Inline(s.Body, m.coordinates(s, offsets))
	results := map[int]*kir.Value{}
	for _, v := range c.versions {
		results[v.field] = m.Emit(kir.Load, m.word(v.field), variables[Cell{Field: v.field}])
	}
	return results
}

// store emits that of the newest layer of a version, if it is the last of a field.
func (m *march) store(v *version, turn *kir.Value) {
	f := &m.Fields[v.field]
	if m.last[v.field] != v || f.Stored == nil {
		return
	}
	at := m.add(turn, m.Int(v.lead))
	m.when(m.and(m.owns, m.between(at, m.first[MarchAxis], m.end)), func() {
		for row := range m.Rows {
			cell, stored := m.cell(row, at), m.Bool(false)
			for _, box := range f.Stored {
				stored = m.Op(kir.Or, stored, m.inside(cell, box))
			}
			value := m.Convert(m.element(v.field), m.read(v, row, v.lead, Point{}))
			m.when(stored, func() { m.Emit(kir.Store, kir.Void, m.address(v.field, f.To, cell, false), value) })
		}
	})
}
