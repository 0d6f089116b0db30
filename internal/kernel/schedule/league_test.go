package schedule

import (
	"testing"

	"github.com/grainhpc/grain/internal/backend"
	"github.com/grainhpc/grain/internal/compile/target"
	"github.com/grainhpc/grain/internal/kernel/machine"
)

// planOnHopper shapes a league whose body captures the given scratch, for a GPU that need not be there.
func planOnHopper(t *testing.T, l League, scratch ...machine.Reservation) *teamPlan {
	t.Helper()
	info := &backend.Info{
		Target: target.Target{Language: target.PTX, Grouping: target.Threads, WarpSize: 32, Clusters: true}, Units: 132, Concurrency: 132 * 2048,
		MaxGroups: 1<<31 - 1, MaxThreads: 1024, MaxShared: 227 << 10, MaxCluster: 8,
	}
	g := newLeague(info, &l)
	p := &teamPlan{League: &l, info: info, kernel: &g}
	p.needs.exchanged[machine.GroupValues] = 8 // a slot for each warp
	for _, r := range scratch {
		if err := p.needs.add(r); err != nil {
			t.Fatal(err)
		}
	}
	if l.Size == Auto {
		p.recommend(noFront)
	} else {
		p.resize(l.Size, noFront)
	}
	return p
}

func TestScratchIsOnChipWhileItFits(t *testing.T) {
	g := planOnHopper(t, League{Teams: 1, Size: 64, Cluster: 1},
		machine.Reservation{ID: 1, Count: 3, Size: 1},
		machine.Reservation{ID: 2, Count: 227 << 10, Size: 1},
		machine.Reservation{ID: 3, Level: 1, Count: 1, Size: 8},
		machine.Reservation{ID: 4, Count: 2, Size: 8, PerThread: true},
	).kernel
	if want := [machine.MaxReservations]int{1, 0, 227 << 10 / scratchAlign, 2}; g.offsets != want || g.onChip != 0b1001 || !g.slotsOnChip || g.slotsOffset != 0 {
		t.Errorf("offsets %v, on chip %b; want %v and 1001", g.offsets, g.onChip, want)
	}
	if g.shared != 32+64*16 || g.poolBytes != 227<<10+cacheLine {
		t.Errorf("%d bytes on chip and %d in the pool", g.shared, g.poolBytes)
	}
}

func TestAutoKeepsThreadScratchOnChip(t *testing.T) {
	for bytes, want := range map[int]int{8: 256, 1656: 128, 7 << 10: 32, 8 << 10: 256} {
		p := planOnHopper(t, League{Teams: 1, Size: Auto, Cluster: 1}, machine.Reservation{ID: 1, Count: bytes, Size: 1, PerThread: true})
		if p.kernel.size != want {
			t.Errorf("Auto is %d with %d bytes to a thread, want %d", p.kernel.size, bytes, want)
		}
	}
}

func TestAGridHoldsWholeClustersWithinItsLimits(t *testing.T) {
	for _, teams := range []int{6, 6000, 6 << 40} {
		for _, bytes := range []int{0, 1 << 10, maxScratch} {
			p := planOnHopper(t, League{Teams: teams, Size: 32, Cluster: 6}, machine.Reservation{ID: 1, Level: 1, Count: bytes, Size: 1})
			g := p.cutForDevice(teams)
			if g.Cluster != 6 || g.Groups < 6 || g.Groups%6 != 0 || g.Groups > min(teams, p.info.MaxGroups) || g.Groups*bytes > poolBudget {
				t.Errorf("%d teams with %d bytes each get the grid %+v", teams, bytes, g)
			}
		}
	}
}
