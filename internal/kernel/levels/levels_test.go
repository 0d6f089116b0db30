package levels

import (
	"slices"
	"strings"
	"testing"
)

func dims(id ID, extents ...int) Entry { return NewEntry(id, false, extents) }

func build(t *testing.T, unit ID, entries ...Entry) Stack {
	t.Helper()
	s, err := Build(unit, entries)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestPosition(t *testing.T) {
	s := build(t, 0, dims(Grid, 2, 3), dims(Cluster, 2, 1, 2), dims(Block, 4, 2, 2))
	p := Position{{0, 1, 0}, {1, 0, 1}, {3, 1, 0}}
	for _, c := range []struct {
		unit, level ID
		index       Dim3
		rank        int
	}{
		{Thread, Block, Dim3{3, 1, 0}, 7},
		{Block, Cluster, Dim3{1, 0, 1}, 3},
		{Cluster, Grid, Dim3{0, 1, 0}, 2},
		{Thread, Cluster, Dim3{7, 1, 2}, 55},
		{Block, Grid, Dim3{1, 1, 1}, 11},
		{Thread, Grid, Dim3{7, 3, 2}, 183},
	} {
		if index, rank := s.Index(p, c.unit, c.level), s.Rank(p, c.unit, c.level); index != c.index || rank != c.rank {
			t.Errorf("%v in %v: index %v and rank %d, want %v and %d", c.unit, c.level, index, rank, c.index, c.rank)
		}
	}
	if got := s.Locate(11, 7); got != p {
		t.Errorf("Locate(11, 7) = %v, want %v", got, p)
	}
}

func TestEveryThreadHasItsOwnRankAndIndex(t *testing.T) {
	warp := Register("warp", []ID{Block}, []ID{Thread})
	for _, s := range []Stack{
		build(t, 0, dims(Grid, 4), dims(Cluster, 2), dims(Block, 32)),
		build(t, 0, dims(Grid, 2, 3, 2), dims(Cluster, 3, 2, 2), dims(Block, 2, 1, 3), dims(warp, 3, 2, 2)),
		build(t, 0, dims(Block, 5, 3, 2)),
	} {
		top := s.entries[0].id
		blocks, _, threads := s.LaunchDims()
		all := s.Extents(Thread, top)
		seen := map[Dim3]bool{}
		for block := range blocks.Count() {
			for thread := range threads.Count() {
				p := s.Locate(block, thread)
				if got, want := s.Rank(p, Thread, top), block*threads.Count()+thread; got != want {
					t.Fatalf("%v: rank %d, want %d", s, got, want)
				}
				i := s.Index(p, Thread, top)
				if seen[i] || i.X >= all.X || i.Y >= all.Y || i.Z >= all.Z {
					t.Fatalf("%v: index %v is repeated, or outside %v", s, i, all)
				}
				seen[i] = true
			}
		}
		if len(seen) != all.Count() {
			t.Errorf("%v: %d threads, want %d", s, len(seen), all.Count())
		}
	}
}

func TestConstantSeesOnlyStaticExtents(t *testing.T) {
	s := build(t, 0, dims(Grid, 1001), NewEntry(Block, true, []int{64, 13, 17}))
	var seen []int
	if c := s.Constant(func(x int) int { seen = append(seen, x); return x }); c != s {
		t.Errorf("Constant changed %v to %v", s, c)
	}
	for extent, want := range map[int]bool{1001: false, 64: true, 13: true, 17: true} {
		if slices.Contains(seen, extent) != want {
			t.Errorf("constants %v: want %d among them: %t", seen, extent, want)
		}
	}
}

func TestLaunchable(t *testing.T) {
	node := Register("node", nil, []ID{Grid})
	flat := Register("flat", []ID{Grid, Cluster}, []ID{Thread})
	odd := Register("odd", []ID{Block}, []ID{Cluster})
	if err := build(t, 0, dims(Grid, 0), dims(Block, 2)).Launchable(); err != nil {
		t.Error(err)
	}
	for want, s := range map[string]Stack{
		"zero Hierarchy":  {},
		"fragment":        build(t, 0, dims(Grid, 2)),
		"no block":        build(t, 0, dims(Grid, 2), dims(flat, 2)),
		"above the grid":  build(t, 0, dims(node, 2), dims(Grid, 2), dims(Block, 2)),
		"below its block": build(t, 0, dims(Block, 2), dims(odd, 2), dims(Cluster, 2), dims(flat, 2)),
	} {
		if err := s.Launchable(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want an error with %q", s, err, want)
		}
	}
}
