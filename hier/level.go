package hier

import (
	"github.com/grainhpc/grain/internal/kernel/levels"
	"github.com/grainhpc/grain/internal/sealed"
)

// A Dim3 is an extent or an index along three axes.
type Dim3 struct {
	X, Y, Z int // X varies fastest
}

// A Level is a kind of group of threads. Levels can be compared with ==. The zero Level is none.
type Level struct{ sealedID }

type sealedID = sealed.Value[levels.ID]

func levelOf(id levels.ID) Level { return Level{sealed.Seal(id)} }

// The levels of the hardware. A grid holds clusters or blocks, a cluster holds blocks, and a block holds threads.
// At the bottom of a hierarchy, a grid or a cluster counts blocks by default.
var (
	Grid    = levelOf(levels.Grid)
	Cluster = levelOf(levels.Cluster)
	Block   = levelOf(levels.Block)
	Thread  = levelOf(levels.Thread)
)

// NewLevel returns a level that differs from all others, whatever its name. The levels in above may sit directly
// above it, and those in below directly below it; so may any later level that names it. The first of below is its
// default unit. NewLevel panics if either list holds the zero Level.
//
// A level lasts as long as the program, so make it once, in a package-level variable.
func NewLevel(name string, above, below []Level) Level {
	return levelOf(levels.Register(name, ids(above), ids(below)))
}

// String returns the level's name.
func (l Level) String() string { return l.id().String() }

// A LevelDims is a level with its extents, which count the things directly beneath it.
type LevelDims struct{ entry levels.Entry }

// Dims gives the level one to three extents; the rest are 1. Bad extents are reported when a hierarchy is made of them.
func (l Level) Dims(extents ...int) LevelDims {
	return LevelDims{levels.NewEntry(l.id(), false, extents)}
}

// Static is like [Level.Dims], but a launch compiles the extents into its kernel as constants.
// Each set of static extents has a kernel of its own, so keep them for those that seldom change.
func (l Level) Static(extents ...int) LevelDims {
	return LevelDims{levels.NewEntry(l.id(), true, extents)}
}

// String returns, for example, "grid(4,1,1)" or "static block(256,1,1)".
func (d LevelDims) String() string { return d.entry.String() }

func (l Level) id() levels.ID { return sealed.Open(l) }

func ids(list []Level) []levels.ID {
	out := make([]levels.ID, len(list))
	for i, l := range list {
		out[i] = l.id()
	}
	return out
}
