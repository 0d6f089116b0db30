package kir

// A Map is a map from values to Ts, several times as quick as Go's because it indexes by ID. The zero Map is empty.
type Map[T any] struct {
	pages  []*[pageSize]entry[T] // made on demand, since the IDs that are left of a function may be far apart
	others map[*Value]T          // for values of other builders, whose IDs are taken
}

const pageSize = 32

type entry[T any] struct {
	value T
	key   *Value
}

// Lookup returns what m has for v, or else the zero T and false.
func (m *Map[T]) Lookup(v *Value) (x T, ok bool) {
	if p := uint(v.ID) / pageSize; p < uint(len(m.pages)) && m.pages[p] != nil {
		if e := &m.pages[p][uint(v.ID)%pageSize]; e.key == v || e.key == nil {
			return e.value, e.key == v
		}
		x, ok = m.others[v]
	}
	return x, ok
}

// Get returns what m has for v, or else the zero T.
func (m *Map[T]) Get(v *Value) T {
	x, _ := m.Lookup(v)
	return x
}

// Set makes x what m has for v.
func (m *Map[T]) Set(v *Value, x T) {
	p := v.ID / pageSize
	if p >= len(m.pages) {
		m.pages = append(m.pages, make([]*[pageSize]entry[T], p+8)...)
	}
	if m.pages[p] == nil {
		m.pages[p] = new([pageSize]entry[T])
	}
	if e := &m.pages[p][uint(v.ID)%pageSize]; e.key == v || e.key == nil {
		e.value, e.key = x, v
		return
	}
	if m.others == nil {
		m.others = map[*Value]T{}
	}
	m.others[v] = x
}

// A Set is a set of values, as quick as a [Map]. The zero Set is empty.
type Set struct{ members Map[struct{}] }

// Has reports whether v is in s.
func (s *Set) Has(v *Value) bool {
	_, ok := s.members.Lookup(v)
	return ok
}

// Add puts v in s, and reports whether it is new there.
func (s *Set) Add(v *Value) bool {
	if s.Has(v) {
		return false
	}
	s.members.Set(v, struct{}{})
	return true
}
