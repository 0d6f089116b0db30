package teams

import (
	"slices"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/hier"
	"github.com/grainhpc/grain/internal/sealed"
)

func hierarchy(t *testing.T, levels ...hier.LevelDims) hier.Hierarchy {
	t.Helper()
	return try(hier.New(levels...)).must(t)
}

func dim(x, y, z int) hier.Dim3 { return hier.Dim3{X: x, Y: y, Z: z} }

// An answer is to all four queries about one unit and level.
type answer struct {
	Extents hier.Dim3
	Count   int
	Index   hier.Dim3
	Rank    int
}

func ask(th grain.Thread, unit, level hier.Level) answer {
	return answer{th.Extents(unit, level), th.Count(unit, level), th.Index(unit, level), th.Rank(unit, level)}
}

// answerFor applies the definition to the extents of some levels, top-down, for the unit that has the given rank in them.
func answerFor(rank int, dims ...hier.Dim3) answer {
	a := answer{Extents: dim(1, 1, 1), Count: 1}
	for _, d := range slices.Backward(dims) {
		count := d.X * d.Y * d.Z
		p, e := rank/a.Count%count, a.Extents
		a.Index = dim(a.Index.X+p%d.X*e.X, a.Index.Y+p/d.X%d.Y*e.Y, a.Index.Z+p/(d.X*d.Y)*e.Z)
		a.Extents, a.Count = dim(e.X*d.X, e.Y*d.Y, e.Z*d.Z), a.Count*count
	}
	a.Rank = rank % a.Count
	return a
}

func TestThreadsQueries(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		// run returns each thread's answers, in order of its rank in the grid.
		run := func(h hier.Hierarchy, g, c, b hier.Dim3) [][6]answer {
			n, block := h.Count(hier.Thread, hier.Grid), b.X*b.Y*b.Z
			out := zeros[[6]answer](t, s, "out", n)
			must(t, grain.For(s, grain.Threads(h), func(th grain.Thread) {
				out.Set(th.Rank(hier.Thread, hier.Grid), [6]answer{
					ask(th, hier.Thread, hier.Block), ask(th, hier.Block, hier.Cluster), ask(th, hier.Cluster, hier.Grid),
					ask(th, hier.Thread, hier.Cluster), ask(th, hier.Block, hier.Grid), ask(th, hier.Thread, hier.Grid),
				})
			}))
			got := download(t, out)
			equalAll(t, "answers", got, tabulate(n, func(r int) [6]answer {
				return [6]answer{
					answerFor(r, b), answerFor(r/block, c), answerFor(r/block/(c.X*c.Y*c.Z), g),
					answerFor(r, c, b), answerFor(r/block, g, c), answerFor(r, g, c, b),
				}
			}))
			return got
		}
		for _, h := range []hier.Hierarchy{
			hierarchy(t, hier.Grid.Dims(2, 3, 1), hier.Cluster.Dims(2, 1, 2), hier.Block.Dims(4, 2, 2)),
			hierarchy(t, hier.Block.Static(4, 2, 2), hier.Cluster.Static(2, 1, 2), hier.Grid.Static(2, 3)),
		} {
			equal(t, "thread (3,1,0) of block (1,0,1) of cluster (0,1,0)", run(h, dim(2, 3, 1), dim(2, 1, 2), dim(4, 2, 2))[183], [6]answer{
				{dim(4, 2, 2), 16, dim(3, 1, 0), 7},
				{dim(2, 1, 2), 4, dim(1, 0, 1), 3},
				{dim(2, 3, 1), 6, dim(0, 1, 0), 2},
				{dim(8, 2, 4), 64, dim(7, 1, 2), 55},
				{dim(4, 3, 2), 24, dim(1, 1, 1), 11},
				{dim(16, 6, 4), 384, dim(7, 3, 2), 183},
			})
		}
		run(hierarchy(t, hier.Grid.Dims(4), hier.Cluster.Dims(2), hier.Block.Dims(32)), dim(4, 1, 1), dim(2, 1, 1), dim(32, 1, 1))
		run(hierarchy(t, hier.Grid.Dims(1, 2, 3), hier.Cluster.Dims(1, 3), hier.Block.Dims(1, 1, 67)), dim(1, 2, 3), dim(1, 3, 1), dim(1, 1, 67))
	})
}

func TestThreadsRunOnceEach(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		h := hierarchy(t, hier.Grid.Dims(4), hier.Cluster.Dims(2), hier.Block.Dims(32))
		hits := zeros[int](t, s, "hits", 256)
		must(t, grain.ReduceArray(s, grain.Threads(h), grain.Sum[int](), hits, func(th grain.Thread, acc []int) { acc[th.Rank(hier.Thread, hier.Grid)]++ }))
		equalAll(t, "hits", download(t, hits), slices.Repeat([]int{1}, 256))
		blocks := try(grain.Reduce(s, grain.Threads(h), grain.BitOr[int](), func(th grain.Thread) int { return 1 << th.Rank(hier.Block, hier.Grid) })).must(t)
		equal(t, "the set of blocks", blocks, 1<<8-1)
	})
}

func TestThreadsDistribute(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		needThreads(t, s, 256)
		for n, threads := range map[int]int{0: 0, 1: 256, 1000: 1024, 1024: 1024} {
			hits, launched := zeros[int](t, s, "hits", n), zeros[int](t, s, "launched", 1)
			must(t, grain.For(s, grain.Threads(try(hier.Distribute(n, 256)).must(t)), func(th grain.Thread) {
				grain.AtomicFetchAdd(launched.Ptr(0), 1)
				if i := th.Rank(hier.Thread, hier.Grid); i < n {
					*hits.Ptr(i) += 1
				}
			}))
			equalAll(t, "hits", download(t, hits), slices.Repeat([]int{1}, n))
			equal(t, "threads launched", download(t, launched)[0], threads)
		}
	})
}

// CUDA's grids end at 65,535 along Y and Z.
func TestThreadsEmptyAndTallGrids(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		const tall = 70_000
		for _, c := range []struct {
			grid, block hier.LevelDims
			want        int
		}{
			{hier.Grid.Dims(3, 0), hier.Block.Dims(1, 2), 1},
			{hier.Grid.Dims(3), hier.Block.Dims(2, 0), 1},
			{hier.Grid.Dims(1, tall), hier.Block.Dims(1, 2), 1 + tall*(2*tall-1)},
		} {
			r := grain.Sum[int]().Finally(func(sum int) int { return sum + 1 })
			got := try(grain.Reduce(s, grain.Threads(hierarchy(t, c.grid, c.block)), r, func(th grain.Thread) int { return th.Index(hier.Thread, hier.Grid).Y })).must(t)
			equal(t, "one more than the sum of the indices", got, c.want)
		}
	})
}

var (
	warp = hier.NewLevel("warp", []hier.Level{hier.Block}, []hier.Level{hier.Thread})
	pod  = hier.NewLevel("pod", []hier.Level{hier.Grid}, []hier.Level{hier.Block})
)

func TestThreadsWithLevelsOfTheUsers(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		g, p, b, w := dim(2, 1, 1), dim(1, 3, 1), dim(2, 2, 1), dim(4, 1, 2)
		h := hierarchy(t, hier.Grid.Dims(2), pod.Dims(1, 3), hier.Block.Dims(2, 2), warp.Static(4, 1, 2))
		out := zeros[[5]answer](t, s, "out", 192)
		must(t, grain.For(s, grain.Threads(h), func(th grain.Thread) {
			out.Set(id(th.Team()), [5]answer{
				ask(th, hier.Thread, warp), ask(th, warp, hier.Block), ask(th, hier.Thread, hier.Block), ask(th, warp, pod), ask(th, hier.Thread, hier.Grid),
			})
		}))
		equalAll(t, "answers", download(t, out), tabulate(192, func(r int) [5]answer {
			return [5]answer{answerFor(r, w), answerFor(r/8, b), answerFor(r, b, w), answerFor(r/8, p, b), answerFor(r, g, p, b, w)}
		}))
	})
}

func TestThreadsQueryCapturedHierarchies(t *testing.T) {
	type answers struct {
		Extents, Level, Blocks, Cluster, Threads hier.Dim3
		Count, Static, InFragment                int
		Facts                                    [6]bool
	}
	each(t, func(t *testing.T, s *grain.Space) {
		for _, depth := range []int{1, 5} { // what is not static may change from launch to launch
			h := hierarchy(t, hier.Grid.Dims(2, 3, depth), hier.Cluster.Dims(2, 1, 2), hier.Block.Static(4, 2, 2))
			fragment := try(hier.NewFragment(hier.Block, hier.Grid.Dims(2, 3, depth), hier.Cluster.Dims(2, 1, 2))).must(t)
			out := zeros[answers](t, s, "out", 1)
			must(t, grain.For(s, out.Range(), func(i int) {
				a := answers{Extents: h.Extents(hier.Thread, hier.Grid), Level: h.Level(hier.Cluster), Count: h.Count(hier.Block, hier.Grid)}
				a.Blocks, a.Cluster, a.Threads = h.LaunchDims()
				a.InFragment = fragment.Count(hier.Cluster, hier.Grid)
				a.Static, a.Facts[0] = h.StaticCount(hier.Thread, hier.Block)
				_, a.Facts[1] = h.StaticCount(hier.Thread, hier.Grid)
				a.Facts[2], a.Facts[3] = h.Has(hier.Cluster), fragment.Has(hier.Block)
				a.Facts[4], a.Facts[5] = h.Fragment(hier.Block, hier.Grid).Equal(fragment), fragment.Unit() == hier.Thread
				out.Set(i, a)
			}))
			equal(t, "the answers", download(t, out)[0], answers{
				dim(16, 6, 4*depth), dim(2, 1, 2), dim(4, 3, 2*depth), dim(2, 1, 2), dim(4, 2, 2),
				24 * depth, 16, 6 * depth, [6]bool{true, false, true, false, true, false},
			})
		}
	})
}

func TestThreadsBlockIsATeam(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		h := hierarchy(t, hier.Grid.Dims(3), hier.Cluster.Dims(2), hier.Block.Static(11, 3))
		tile, out := grain.TeamScratch[int](0, 33), zeros[[3]int](t, s, "out", 6*33)
		must(t, grain.For(s, grain.Threads(h), func(th grain.Thread) {
			m, p := th.Team(), th.Index(hier.Thread, hier.Block)
			a := tile.View2(m, 3, 11)
			a.Set(p.Y, p.X, id(m))
			th.Sync(hier.Block)
			out.Set(th.Rank(hier.Thread, hier.Grid), [3]int{a.At(2-p.Y, 10-p.X), grain.TeamReduce(m, grain.Max[int](), id(m)), m.LeagueSize()})
		}))
		equalAll(t, "out", download(t, out), expected(shape{33, 1}, 6, func(block, rank int) [3]int {
			return [3]int{33*block + 32 - rank, 33*block + 32, 6}
		}))
	})
}

// The blocks of a cluster pass values round. Between the cluster's barriers, each passes a different number of its own.
func TestThreadsClusterBarrier(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		for _, c := range []struct{ blocks, threads int }{{1, 33}, {2, 1}, {3, 33}, {8, min(256, s.Capabilities().TeamThreads)}} {
			const clusters, rounds = 5, 3
			h := hierarchy(t, hier.Grid.Dims(clusters), hier.Cluster.Dims(c.blocks), hier.Block.Dims(c.threads))
			width, threads := c.blocks*c.threads, c.threads
			board, own := zeros[int](t, s, "board", clusters*width), grain.TeamScratch[int](0, threads)
			err := grain.For(s, grain.Threads(h), func(th grain.Thread) {
				me, rank := th.Rank(hier.Thread, hier.Grid), th.Rank(hier.Thread, hier.Cluster)
				v := me
				for range rounds {
					for range th.Rank(hier.Block, hier.Cluster) {
						v = pass(th.Team(), own.Slice(th.Team()), v, 1)
					}
					board.Set(me, v)
					th.Sync(hier.Cluster)
					v = 2*board.At(me-rank+(rank+threads)%width) + rank
					th.Sync(hier.Cluster)
				}
				board.Set(me, v)
			})
			if c.blocks > 1 && lacksClusters(t, s, err) {
				continue
			}
			must(t, err)
			want := tabulate(clusters*width, func(me int) int { return me })
			for range rounds {
				passed := tabulate(len(want), func(me int) int { return want[me/threads*threads+(me+me%width/threads)%threads] })
				want = tabulate(len(want), func(me int) int { return 2*passed[me/width*width+(me+threads)%width] + me%width })
			}
			equalAll(t, h.String(), download(t, board), want)
		}
	})
}

func TestThreadsClusterBarrierIsRefusedWhereABarrierIs(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		needCompiled(t, s)
		p := grain.Threads(hierarchy(t, hier.Grid.Dims(2), hier.Cluster.Dims(2), hier.Block.Dims(3)))
		refused(t, s, grain.For(s, p, func(th grain.Thread) {
			for range th.Team().VectorRange(0, 5).All() {
				th.Sync(hier.Cluster)
			}
		}), "barrier inside a vector range", "86_threads_test.go")

		err := grain.ReduceArray(s, p, grain.Sum[int](), zeros[int](t, s, "result", 1), func(th grain.Thread, acc []int) {
			old := acc[0]
			th.Sync(hier.Cluster)
			acc[0] = old + 1
		})
		refused(t, s, err, "barrier", "acc", "86_threads_test.go")
	})
}

func TestThreadsRefusals(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		ran := zeros[int](t, s, "ran", 1)
		for _, c := range []struct {
			h     hier.Hierarchy
			words []string
		}{
			{hier.Hierarchy{}, nil},
			{hierarchy(t, hier.Grid.Dims(2), hier.Cluster.Dims(2)), []string{"fragment"}},
			{hierarchy(t, warp.Dims(8)), []string{"no block level"}},
			{hierarchy(t, hier.Grid.Dims(2), hier.Block.Dims(16, 16, 5)), []string{"1280", threadLimit(s)}},
			{hierarchy(t, hier.Grid.Dims(2), hier.Cluster.Dims(5, 5), hier.Block.Dims(1)), []string{"25", "limit"}},
		} {
			err := grain.For(s, grain.Threads(c.h).Label("tower"), func(grain.Thread) { grain.AtomicFetchAdd(ran.Ptr(0), 1) })
			refused(t, s, err, append(c.words, "tower")...)
		}
		equal(t, "bodies run", download(t, ran)[0], 0)
	})
}

func TestThreadsBadQueriesFail(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		h, out := hierarchy(t, hier.Grid.Dims(2), hier.Block.Dims(3)), zeros[int](t, s, "out", 1)
		for mistake, word := range []string{"hier", "hier", "hier", "no cluster level", "Sync takes"} {
			at := line() + 4 + 2*mistake
			err := grain.For(s, grain.Threads(h), func(th grain.Thread) {
				switch mistake {
				case 0:
					out.Set(0, th.Rank(hier.Block, hier.Cluster))
				case 1:
					out.Set(0, th.Index(hier.Grid, hier.Block).X)
				case 2:
					out.Set(0, h.Count(hier.Thread, hier.Cluster))
				case 3:
					th.Sync(hier.Cluster)
				case 4:
					th.Sync(hier.Grid)
				}
			})
			equal(t, "the line", failure(t, s, err, word).Line, at)
		}
	})
}

func TestThreadsFailureLeavesNoClusterWaiting(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		h := hierarchy(t, hier.Grid.Dims(3), hier.Cluster.Dims(4), hier.Block.Dims(33))
		for failing := range 3 {
			err := grain.For(s, grain.Threads(h), func(th grain.Thread) {
				for round := range 3 {
					if round == failing && th.Rank(hier.Thread, hier.Grid) == 200 {
						panic("lost thread")
					}
					th.Sync(hier.Block)
					th.Sync(hier.Cluster)
				}
			})
			if !lacksClusters(t, s, err) {
				failure(t, s, err, "lost thread")
			}
		}
	})
}

// lacksClusters reports whether s is a device without them, where the launch of a kernel with a cluster's barrier must be refused.
func lacksClusters(t *testing.T, s *grain.Space, err error) bool {
	t.Helper()
	if own, _ := sealed.Open(s).Streams(); own.Info.Target.HasWorkers() || own.Info.Target.Clusters {
		return false
	}
	refused(t, s, err, "barrier among the blocks of a cluster")
	return true
}
