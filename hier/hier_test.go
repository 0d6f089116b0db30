package hier_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	. "github.com/grainhpc/grain/hier"
)

var (
	warp = NewLevel("warp", []Level{Block}, []Level{Thread})
	quad = NewLevel("quad", []Level{warp}, []Level{Thread}) // warp does not name it
	node = NewLevel("node", nil, []Level{Grid})
	leaf = NewLevel("leaf", []Level{Block}, nil)

	full = must(New(Grid.Dims(2, 3), Cluster.Static(2, 1, 2), Block.Static(4, 2, 2)))
	one  = Dim3{1, 1, 1}
)

func must(h Hierarchy, err error) Hierarchy {
	if err != nil {
		panic(err)
	}
	return h
}

func TestQueries(t *testing.T) {
	for _, c := range []struct {
		unit, level Level
		extents     Dim3
		count       int
		static      int // 0 if it is not known
	}{
		{Thread, Block, Dim3{4, 2, 2}, 16, 16},
		{Block, Cluster, Dim3{2, 1, 2}, 4, 4},
		{Cluster, Grid, Dim3{2, 3, 1}, 6, 0},
		{Thread, Cluster, Dim3{8, 2, 4}, 64, 64},
		{Block, Grid, Dim3{4, 3, 2}, 24, 0},
		{Thread, Grid, Dim3{16, 6, 4}, 384, 0},
	} {
		fragment := full.Fragment(c.unit, c.level)
		if fragment.Unit() != c.unit || fragment.Has(c.unit) || !fragment.Has(c.level) {
			t.Errorf("Fragment(%v, %v) = %v", c.unit, c.level, fragment)
		}
		for _, h := range []Hierarchy{full, fragment} {
			extents, count := h.Extents(c.unit, c.level), h.Count(c.unit, c.level)
			static, known := h.StaticCount(c.unit, c.level)
			if extents != c.extents || count != c.count || static != c.static || known != (c.static > 0) {
				t.Errorf("%v in %v of %v: got %v, %d, (%d, %t); want %v, %d, %d",
					c.unit, c.level, h, extents, count, static, known, c.extents, c.count, c.static)
			}
		}
	}
	for l, want := range map[Level]Dim3{Grid: {2, 3, 1}, Cluster: {2, 1, 2}, Block: {4, 2, 2}} {
		if got := full.Level(l); got != want {
			t.Errorf("Level(%v) = %v, want %v", l, got, want)
		}
	}
	if full.Has(warp) || full.Has(Level{}) {
		t.Errorf("%v has levels that it was not given", full)
	}
	if got, want := full.Fragment(Block, Cluster), must(New(Cluster.Static(2, 1, 2))); got != want {
		t.Errorf("Fragment = %v, want %v", got, want)
	}
}

type result struct {
	h   Hierarchy
	err error
}

func try(h Hierarchy, err error) result { return result{h, err} }

func TestConstruction(t *testing.T) {
	g, c, b := Grid.Dims(4), Cluster.Dims(2), Block.Dims(32)
	for i, test := range []struct {
		got  result
		want string // without the extents of 1
	}{
		{try(New(g, c, b)), "grid(4) > cluster(2) > block(32) > thread"},
		{try(New(b, c, g)), "grid(4) > cluster(2) > block(32) > thread"},
		{try(New(b, g)), "grid(4) > block(32) > thread"},
		{try(New(g)), "grid(4) > block"},
		{try(New(c)), "cluster(2) > block"},
		{try(New(b)), "block(32) > thread"},
		{try(New(Grid.Dims(0), b)), "grid(0) > block(32) > thread"},
		{try(New(Grid.Dims(math.MaxInt))), "grid(9223372036854775807) > block"},
		{try(New(node.Dims(3), g, b, warp.Dims(8), quad.Dims(4))), "node(3) > grid(4) > block(32) > warp(8) > quad(4) > thread"},
		{try(NewFragment(Cluster, g)), "grid(4) > cluster"},
		{try(NewFragment(Block, c, g)), "grid(4) > cluster(2) > block"},
		{try(NewFragment(leaf, b)), "block(32) > leaf"},
		{try(must(New(b)).Add(g)), "grid(4) > block(32) > thread"},
		{try(must(New(g)).Add(b)), "grid(4) > block(32) > thread"},
		{try(must(New(g)).Add(c)), "grid(4) > cluster(2) > block"},
		{try(must(NewFragment(warp, b)).Add(c)), "cluster(2) > block(32) > warp"},
		{try(must(NewFragment(warp, b)).Add(warp.Dims(8))), "block(32) > warp(8) > thread"},
		{try(Hierarchy{}.Add(b)), "block(32) > thread"},
		{try(Distribute(1000, 256)), "grid(4) > static block(256) > thread"},
		{try(Distribute(1024, 256)), "grid(4) > static block(256) > thread"},
		{try(Distribute(0, 256)), "grid(0) > static block(256) > thread"},
	} {
		if got := strings.ReplaceAll(test.got.h.String(), ",1,1)", ")"); test.got.err != nil || got != test.want {
			t.Errorf("case %d: got %s, %v; want %s", i, got, test.got.err, test.want)
		}
	}
}

func TestErrors(t *testing.T) {
	g, c, b := Grid.Dims(4), Cluster.Dims(2), Block.Dims(32)
	tallest, top := must(New(g)), Grid
	for range 7 {
		top = NewLevel("tier", nil, []Level{top})
		tallest = must(tallest.Add(top.Dims(2)))
	}
	if got := tallest.Count(Block, top); got != 512 {
		t.Errorf("%v has %d blocks, want 512", tallest, got)
	}
	for i, test := range []struct {
		got  result
		want string
	}{
		{try(New()), "at least one level"},
		{try(New(g, b, c)), "block cannot sit directly above cluster"},
		{try(New(c, g, b)), "cluster cannot sit directly above grid"},
		{try(New(g, warp.Dims(32))), "grid cannot sit directly above warp"},
		{try(New(g, b, b)), "block is repeated"},
		{try(New(g, Block.Dims(4, -1))), "block has a negative extent: (4,-1,1)"},
		{try(New(Grid.Dims(1<<32, 1<<31))), "overflows"},
		{try(New(Grid.Dims(1<<32), Block.Dims(1, 1, 1<<31))), "overflows"},
		{try(New(Grid.Dims(0), Block.Dims(1<<32, 1<<32))), "overflows"},
		{try(New(Grid.Dims())), "grid needs one to three extents"},
		{try(New(Grid.Static(1, 2, 3, 4))), "grid needs one to three extents"},
		{try(New(LevelDims{})), "zero Level"},
		{try(New(b, Thread.Dims(2))), "thread is at the bottom"},
		{try(New(leaf.Dims(2), b)), "leaf is at the bottom"},
		{try(NewFragment(Thread, g)), "grid cannot sit directly above the unit, thread"},
		{try(NewFragment(Thread, c, g)), "cluster cannot sit directly above the unit, thread"},
		{try(NewFragment(Block, g, b)), "block is repeated as the unit"},
		{try(NewFragment(Level{}, g)), "zero Level"},
		{try(must(New(g, b)).Add(c)), "cluster can sit neither directly above grid nor directly below block"},
		{try(must(New(g, b)).Add(g)), "grid is repeated"},
		{try(must(New(b)).Add(Grid.Dims(1 << 60))), "overflows"},
		{try(tallest.Add(b)), "at most 8"},
		{try(Distribute(-1, 256)), "cannot distribute -1 threads"},
		{try(Distribute(10, 0)), "blocks of 0"},
		{try(Distribute(math.MaxInt, 256)), "overflows"},
	} {
		if err := test.got.err; err == nil || !strings.Contains(err.Error(), test.want) || test.got.h != (Hierarchy{}) {
			t.Errorf("case %d: got %v, %v; want an error with %q", i, test.got.h, err, test.want)
		}
	}
}

func TestPanics(t *testing.T) {
	for want, query := range map[string]func(){
		"unit grid is not below level block":       func() { full.Extents(Grid, Block) },
		"unit block is not below level block":      func() { full.Count(Block, Block) },
		"warp is not a level":                      func() { full.StaticCount(warp, Grid) },
		"node is not a level":                      func() { full.Fragment(Thread, node) },
		"thread is not a level":                    func() { full.Level(Thread) },
		"grid is not a level":                      func() { Hierarchy{}.Count(Thread, Grid) },
		"is a fragment":                            func() { full.Fragment(Block, Grid).LaunchDims() },
		`neighbour of level "x" is the zero Level`: func() { NewLevel("x", nil, []Level{{}}) },
	} {
		t.Run(want, func(t *testing.T) {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, want) {
					t.Errorf("panicked with %s", got)
				}
			}()
			query()
		})
	}
}

func TestEqual(t *testing.T) {
	h := must(New(Grid.Dims(4), Block.Dims(32)))
	static := must(New(Grid.Dims(4, 1), Block.Static(32)))
	if !h.Equal(static) || h == static {
		t.Errorf("%v and %v should be Equal, but not ==", h, static)
	}
	for _, pair := range [][2]Hierarchy{
		{h, must(New(Grid.Dims(4), Block.Dims(1, 32)))},
		{h, must(New(Cluster.Dims(4), Block.Dims(32)))},
		{h, must(NewFragment(warp, Grid.Dims(4), Block.Dims(32)))},
		{h, must(h.Add(warp.Dims(1)))},
		{h, {}},
	} {
		if pair[0].Equal(pair[1]) || pair[1].Equal(pair[0]) {
			t.Errorf("%v and %v are Equal", pair[0], pair[1])
		}
	}
	if NewLevel("warp", []Level{Block}, []Level{Thread}) == warp {
		t.Error("two levels with one name are the same")
	}
}

func TestLaunchDims(t *testing.T) {
	for h, want := range map[Hierarchy][3]Dim3{
		full: {{4, 3, 2}, {2, 1, 2}, {4, 2, 2}},
		must(New(Grid.Dims(4), Cluster.Dims(2), Block.Dims(32))): {{8, 1, 1}, {2, 1, 1}, {32, 1, 1}},
		must(New(Grid.Dims(5), Block.Dims(2, 3), warp.Dims(32))): {{5, 1, 1}, one, {64, 3, 1}},
		must(New(node.Dims(3), Grid.Dims(5), Block.Dims(7))):     {{5, 1, 1}, one, {7, 1, 1}},
		must(New(Block.Dims(7))):                                 {one, one, {7, 1, 1}},
	} {
		if blocks, cluster, threads := h.LaunchDims(); [3]Dim3{blocks, cluster, threads} != want {
			t.Errorf("%v: got %v %v %v, want %v", h, blocks, cluster, threads, want)
		}
	}
}

func TestQueriesDoNotAllocate(t *testing.T) {
	if n := testing.AllocsPerRun(10, func() {
		full.Fragment(Block, Grid).StaticCount(Block, Cluster)
		full.LaunchDims()
	}); n != 0 {
		t.Errorf("%v allocations", n)
	}
}
