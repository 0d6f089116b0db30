// Package levels is the representation of package hier's types, and the arithmetic of positions in them.
//
// Package hier's Level, LevelDims and Hierarchy hold an [ID], an [Entry] and a [Stack].
//
// The queries of a Stack run in kernels. So they use no pointers and allocate only to panic, and their loops
// have a constant length: once those are unrolled, the queries of a [Stack.Constant] stack fold away.
package levels

import (
	"fmt"
	"slices"
	"sync"
)

// An ID names a level. Zero names none.
type ID int32

// The levels of the hardware.
const (
	Grid ID = 1 + iota
	Cluster
	Block
	Thread
)

// A definition is what the host knows of a level. It never changes once it is registered.
type definition struct {
	name         string
	above, below []ID // the first of below is the default unit
}

var registry = struct {
	sync.RWMutex
	byID []definition
}{byID: []definition{
	0:       {name: "(no level)"},
	Grid:    {name: "grid", below: []ID{Block, Cluster}},
	Cluster: {name: "cluster", below: []ID{Block}},
	Block:   {name: "block", below: []ID{Thread}},
	Thread:  {name: "thread"},
}}

// Register adds a level, and keeps the lists of its neighbours.
func Register(name string, above, below []ID) ID {
	if slices.Contains(above, 0) || slices.Contains(below, 0) {
		panic(fmt.Sprintf("hier: a neighbour of level %q is the zero Level", name))
	}
	registry.Lock()
	defer registry.Unlock()
	registry.byID = append(registry.byID, definition{name, above, below})
	return ID(len(registry.byID) - 1)
}

func (id ID) definition() definition {
	registry.RLock()
	defer registry.RUnlock()
	return registry.byID[id]
}

// String returns the level's name.
func (id ID) String() string { return id.definition().name }

// sitsOn reports whether id may be directly above lower. It is enough that either names the other.
func (id ID) sitsOn(lower ID) bool {
	return slices.Contains(id.definition().below, lower) || slices.Contains(lower.definition().above, id)
}
