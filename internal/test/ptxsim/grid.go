package ptxsim

import (
	"math/rand/v2"
	"slices"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/compile/target"
)

// mostInstructions ends a cluster that would otherwise hang its test, since nothing else runs that it could be waiting for.
const mostInstructions = 1 << 31

// A grid is a running launch. It runs one cluster at a time, to its end. Without clusters, each group is one.
type grid struct {
	*program
	*storage
	memory *memory
	random *rand.Rand
	target *target.Target
	shape  backend.Grid
	args   []byte

	instructions int64 // run so far
	failed       bool  // a thread has failed a check
	barriers     int   // that are passed before a group is suspended; negative if none is to be
}

// storage is what a launch needs, mostly for a cluster's threads. A device keeps it from one launch to the next.
type storage struct {
	order         []int // of the clusters
	threads       []thread
	values        []uint64
	isSet         []bool
	shared, local []byte
	spare         *storage // for the clusters that run while one is suspended
}

func resize[T any](s *[]T, n int) { *s = slices.Grow((*s)[:0], n)[:n] }

func (g *grid) run() (err error) {
	defer func() {
		g.memory.endLaunch()
		switch v := recover().(type) {
		case nil:
		case fault:
			err = v.error
		default:
			panic(v)
		}
	}()
	resize(&g.order, g.shape.Groups/max(g.shape.Cluster, 1))
	for i := range g.order {
		g.order[i] = i
	}
	g.barriers = -1
	if !g.target.Has(target.Progress) {
		g.barriers = 1 + g.random.IntN(1<<g.random.IntN(9))
	}
	if !g.waits || !g.target.OrderedGroups {
		g.random.Shuffle(len(g.order), func(i, j int) { g.order[i], g.order[j] = g.order[j], g.order[i] })
	}
	g.runAll(g.order)
	return nil
}

// runAll runs some clusters in turn. One that is suspended goes on when the rest have ended.
func (g *grid) runAll(clusters []int) {
	groups := max(g.shape.Cluster, 1)
	threads := groups * g.shape.Threads
	resize(&g.threads, threads)
	resize(&g.values, threads*g.registers)
	resize(&g.isSet, threads*g.registers)
	resize(&g.local, threads*g.localBytes)
	resize(&g.shared, groups*g.shape.Shared)
	for i, cluster := range clusters {
		if g.start(cluster * groups); !g.finish() {
			suspended := g.storage
			if suspended.spare == nil {
				suspended.spare = new(storage)
			}
			g.storage = suspended.spare
			g.runAll(clusters[i+1:])
			g.storage = suspended
			g.finish()
			return
		}
	}
}

// start readies the threads of the cluster that begins with a group.
func (g *grid) start(first int) {
	clear(g.isSet)
	fillWithJunk(g.local)
	fillWithJunk(g.shared)
	size := g.shape.Threads
	for i := range g.threads {
		t := &g.threads[i]
		*t = thread{
			grid: g, next: g.entry, returns: t.returns[:0],
			values: g.values[i*g.registers:][:g.registers], isSet: g.isSet[i*g.registers:][:g.registers],
			local: g.local[i*g.localBytes:][:g.localBytes], shared: g.shared[i/size*g.shape.Shared:][:g.shape.Shared],
		}
		for r, value := range [firstOrdinary]int{rank: i % size, groupSize: size, groupNumber: first + i/size, groupCount: g.shape.Groups} {
			t.set(operand{register: register(r)}, uint64(value))
		}
	}
}

// finish gives the threads of a cluster turns until all have exited, or it is suspended. It reports whether they have exited.
// It is suspended only at a barrier, where none of its threads holds a lock.
func (g *grid) finish() bool {
	limit := g.instructions + mostInstructions
	for {
		moved := false
		for group := range slices.Chunk(g.threads, g.shape.Threads) {
			for warp := range slices.Chunk(group, warpSize) {
				moved = g.runWarp(warp) || moved
			}
			if !g.target.Has(target.LoneExits) && !g.failed {
				requireOneBarrier(group)
			}
			if releaseBarrier(group, atBarrier) {
				if g.barriers--; g.barriers == 0 {
					return false
				}
				moved = true
			}
		}
		moved = releaseBarrier(g.threads, atClusterBarrier) || moved
		i := 0
		for i < len(g.threads) && g.threads[i].state == exited {
			i++
		}
		switch {
		case i == len(g.threads):
			return true
		case !moved:
			g.threads[i].fail("deadlock: every thread waits for another")
		case g.instructions > limit:
			g.threads[i].fail("its group has not ended after %d instructions", int64(mostInstructions))
		}
	}
}

// runWarp gives each thread of a warp a turn, and reports whether any has moved.
func (g *grid) runWarp(warp []thread) bool {
	before, meets := g.instructions, false
	for i := range warp {
		t := &warp[i]
		if t.state == running {
			g.instructions += int64(t.run())
		}
		meets = meets || t.state == inWarp
	}
	return meets && releaseWarp(warp) || g.instructions > before
}
