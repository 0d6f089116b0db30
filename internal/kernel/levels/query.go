package levels

import "fmt"

// Max is the most levels that a stack holds.
const Max = 8

// A Dim3 is an extent or an index along three axes. X varies fastest.
type Dim3 struct{ X, Y, Z int }

// Count returns X·Y·Z.
func (d Dim3) Count() int { return d.X * d.Y * d.Z }

func (d Dim3) times(e Dim3) Dim3 { return Dim3{d.X * e.X, d.Y * e.Y, d.Z * e.Z} }

// An Entry is a level with its extents.
type Entry struct {
	id        ID
	static    bool
	malformed bool // it was given no extents, or more than three
	dims      Dim3
}

// A Stack is levels from top to bottom, and the unit that the bottom one counts.
type Stack struct {
	entries [Max]Entry // zero from n on, so that == compares stacks
	n       int
	unit    ID
}

// Unit returns what the bottom level counts.
func (s Stack) Unit() ID { return s.unit }

// Has reports whether id is one of the levels. The unit is not.
func (s Stack) Has(id ID) bool { return s.find(id) >= 0 }

// find returns the depth of a level, or -1.
func (s Stack) find(id ID) int {
	depth := -1
	for j := range Max {
		if j < s.n && s.entries[j].id == id {
			depth = j
		}
	}
	return depth
}

// depth is find for a level that must be there.
func (s Stack) depth(id ID) int {
	j := s.find(id)
	if j < 0 {
		panic(fmt.Sprintf("hier: %v is not a level of the hierarchy %v", id, s))
	}
	return j
}

// span returns the half-open range of depths from level down to just above unit.
func (s Stack) span(unit, level ID) (lo, hi int) {
	lo, hi = s.depth(level), s.n
	if unit != s.unit {
		hi = s.depth(unit)
	}
	if hi <= lo {
		panic(fmt.Sprintf("hier: unit %v is not below level %v in the hierarchy %v", unit, level, s))
	}
	return lo, hi
}

// product multiplies, by axis, the extents at depths lo up to hi.
func (s Stack) product(lo, hi int) Dim3 {
	d := Dim3{1, 1, 1}
	for j := range Max {
		if lo <= j && j < hi {
			d = d.times(s.entries[j].dims)
		}
	}
	return d
}

// Level returns the extents that one level was given.
func (s Stack) Level(id ID) Dim3 {
	j := s.depth(id)
	return s.product(j, j+1)
}

// Extents returns how many units one level holds along each axis.
func (s Stack) Extents(unit, level ID) Dim3 {
	lo, hi := s.span(unit, level)
	return s.product(lo, hi)
}

// Static reports whether all the extents that Extents multiplies are static.
func (s Stack) Static(unit, level ID) bool {
	lo, hi := s.span(unit, level)
	static := true
	for j := range Max {
		if lo <= j && j < hi && !s.entries[j].static {
			static = false
		}
	}
	return static
}

// Fragment returns the levels from level down to just above unit, on that unit.
func (s Stack) Fragment(unit, level ID) Stack {
	lo, hi := s.span(unit, level)
	f := Stack{n: hi - lo, unit: unit}
	for j := range Max {
		if j < f.n {
			f.entries[j] = s.entries[lo+j]
		}
	}
	return f
}

// Equal reports whether s and t differ at most in which extents are static.
func (s Stack) Equal(t Stack) bool {
	equal := s.unit == t.unit
	for j := range Max {
		if s.entries[j].id != t.entries[j].id || s.entries[j].dims != t.entries[j].dims {
			equal = false
		}
	}
	return equal
}

// LaunchDims returns the blocks in all, the blocks in a cluster and the threads in a block.
func (s Stack) LaunchDims() (blocks, cluster, threads Dim3) {
	if s.unit != Thread {
		panic(fmt.Sprintf("hier: %v is a fragment, which has no launch dimensions", s))
	}
	cluster = Dim3{1, 1, 1}
	if s.Has(Cluster) {
		cluster = s.Extents(Block, Cluster)
	}
	block := s.depth(Block)
	return s.product(max(s.find(Grid), 0), block), cluster, s.product(block, s.n)
}

// Constant returns s, having passed through constant all that a kernel may be compiled for:
// which levels there are, and the static extents. The other extents are left alone.
func (s Stack) Constant(constant func(int) int) Stack {
	c := Stack{n: constant(s.n), unit: ID(constant(int(s.unit)))}
	for j := range Max {
		e := s.entries[j]
		c.entries[j] = Entry{id: ID(constant(int(e.id))), dims: e.dims}
		static := 0
		if e.static {
			static = 1
		}
		if constant(static) == 1 {
			c.entries[j].static = true
			c.entries[j].dims = Dim3{constant(e.dims.X), constant(e.dims.Y), constant(e.dims.Z)}
		}
	}
	return c
}
