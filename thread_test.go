package grain_test

import (
	"strings"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/hier"
)

func TestThreadQueries(t *testing.T) {
	type answer struct {
		extents, index hier.Dim3
		count, rank    int
	}
	xyz := func(x, y, z int) hier.Dim3 { return hier.Dim3{X: x, Y: y, Z: z} }
	want := [6]answer{
		{xyz(4, 2, 2), xyz(3, 1, 0), 16, 7}, {xyz(2, 1, 2), xyz(1, 0, 1), 4, 3}, {xyz(2, 3, 1), xyz(0, 1, 0), 6, 2},
		{xyz(8, 2, 4), xyz(7, 1, 2), 64, 55}, {xyz(4, 3, 2), xyz(1, 1, 1), 24, 11}, {xyz(16, 6, 4), xyz(7, 3, 2), 384, 183},
	}
	h := sure(hier.New(hier.Grid.Dims(2, 3), hier.Cluster.Dims(2, 1, 2), hier.Block.Static(4, 2, 2)))
	onEverySpace(t, func(t *testing.T, s *grain.Space) {
		out := sure(grain.NewView1[[6]answer](s, "out", 384))
		succeed(t, grain.For(s, grain.Threads(h), func(t grain.Thread) {
			ask := func(unit, level hier.Level) answer {
				return answer{t.Extents(unit, level), t.Index(unit, level), t.Count(unit, level), t.Rank(unit, level)}
			}
			out.Set(t.Rank(hier.Thread, hier.Grid), [6]answer{
				ask(hier.Thread, hier.Block), ask(hier.Block, hier.Cluster), ask(hier.Cluster, hier.Grid),
				ask(hier.Thread, hier.Cluster), ask(hier.Block, hier.Grid), ask(hier.Thread, hier.Grid),
			})
		}))
		if got := sure(out.Download())[183]; got != want {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestBlocksMayReachAClustersBarrierAtDifferentTimes(t *testing.T) {
	const clusters, blocks, size = 5, 3, 4
	h := sure(hier.New(hier.Grid.Dims(clusters), hier.Cluster.Dims(blocks), hier.Block.Dims(size)))
	onEverySpace(t, func(t *testing.T, s *grain.Space) {
		sums, out := sure(grain.NewView2[int](s, "sums", clusters, blocks)), sure(grain.NewView1[int](s, "out", clusters*blocks*size))
		err := grain.For(s, grain.Threads(h), func(t grain.Thread) {
			team, cluster, block := t.Team(), t.Index(hier.Cluster, hier.Grid).X, t.Rank(hier.Block, hier.Cluster)
			for range block%2*3 + 1 {
				sum := grain.TeamReduce(team, grain.Sum[int](), cluster)
				team.Single(func() { *sums.Ptr(cluster, block) += sum })
			}
			t.Sync(hier.Cluster)
			out.Set(t.Rank(hier.Thread, hier.Grid), grain.TeamReduce(team, grain.Sum[int](), sums.At(cluster, (block+1)%blocks)))
		})
		if strings.HasPrefix(s.Name(), "vulkan") {
			failsWith(t, err, "a barrier among the blocks of a cluster")
			return
		}
		succeed(t, err)
		holdsIndexed(t, out, func(i int) int { return i / (blocks * size) * size * size * []int{4, 1, 1}[i/size%blocks] })
	})
}

func TestBadHierarchiesAreErrors(t *testing.T) {
	onEverySpace(t, func(t *testing.T, s *grain.Space) {
		run := func(h hier.Hierarchy, level hier.Level) error {
			return errorOf(grain.Reduce(s, grain.Threads(h), grain.Sum[int](), func(t grain.Thread) int {
				t.Sync(level)
				return 1
			}))
		}
		failsWith(t, run(hier.Hierarchy{}, hier.Block), "zero Hierarchy")
		failsWith(t, run(sure(hier.New(hier.Grid.Dims(2))), hier.Block), "fragment")
		failsWith(t, run(sure(hier.New(hier.Block.Dims(33, 32))), hier.Block), "1056", "1024")
		failsWith(t, run(sure(hier.New(hier.Cluster.Dims(17), hier.Block.Dims(1))), hier.Block), "17 blocks", "limit")
		failsWith(t, run(sure(hier.Distribute(4, 2)), hier.Grid), "Sync")
		failsWith(t, run(sure(hier.Distribute(4, 2)), hier.Cluster), "no cluster")
		succeed(t, run(sure(hier.Distribute(0, 2)), hier.Grid))
	})
}
