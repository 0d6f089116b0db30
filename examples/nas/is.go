package main

import (
	"cmp"
	"fmt"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/algo"
)

const (
	isSeed generator = 314159265

	isRounds = 10
	isProbes = 5
	isBatch  = 64 // keys that one point makes: enough to pay for its skip
)

// A probe is a position among the keys. In round t, from 1, the key there has the rank base + slope·t.
type probe struct{ position, base, slope int }

type isClass struct {
	keys, values int
	probes       [isProbes]probe
}

var isClasses = map[string]problem{
	"S": isClass{1 << 16, 1 << 11, [...]probe{
		{48427, 0, 1}, {17148, 18, 1}, {23627, 346, 1}, {62548, 64917, -1}, {4431, 65463, -1},
	}},
	"W": isClass{1 << 20, 1 << 16, [...]probe{
		{357773, 1249 - 2, 1}, {934767, 11698 - 2, 1}, {875723, 1039987, -1}, {898999, 1043896, -1}, {404505, 1048018, -1},
	}},
	"A": isClass{1 << 23, 1 << 19, [...]probe{
		{2112377, 104 - 1, 1}, {662041, 17523 - 1, 1}, {5336171, 123928 - 1, 1}, {3642833, 8288932 + 1, -1}, {4250760, 8388264 + 1, -1},
	}},
}

func (c isClass) String() string { return fmt.Sprintf("IS, %d keys below %d", c.keys, c.values) }

// is is the "integer sort" benchmark: a counting sort, of which only the counting is timed.
type is struct {
	isClass
	space  *grain.Space
	key    grain.View1[int32]
	rank   grain.View1[int32]         // of each value: how many keys are smaller
	probed grain.View1[[isProbes]int] // the ranks at the probes, in each round
}

func (c isClass) prepare(space *grain.Space) (benchmark, error) {
	s := &is{isClass: c, space: space}
	var errs [3]error
	s.key, errs[0] = grain.NewView1[int32](space, "key", c.keys)
	s.rank, errs[1] = grain.NewView1[int32](space, "rank", c.values)
	s.probed, errs[2] = grain.NewView1[[isProbes]int](space, "probed", isRounds)
	if err := cmp.Or(errs[:]...); err != nil {
		return nil, err
	}
	err := grain.For(space, grain.Range(0, c.keys/isBatch).Label("keys"), func(batch int) {
		random := isSeed.skip(4 * isBatch * batch)
		for i := batch * isBatch; i < (batch+1)*isBatch; i++ {
			s.key.Set(i, int32(float64(s.values/4)*(random.next()+random.next()+random.next()+random.next())))
		}
	})
	if err != nil {
		return nil, err
	}
	return s, s.round(0) // which gives the same when it is repeated
}

func (s *is) work() (int, float64) { return isRounds, isRounds * float64(s.keys) }

func (s *is) round(r int) error {
	t, once := r+1, grain.Range(0, 1)
	err := grain.For(s.space, once.Label("change"), func(int) {
		s.key.Set(t, int32(t))
		s.key.Set(t+isRounds, int32(s.values-t))
	})
	if err != nil {
		return err
	}
	err = grain.ReduceArray(s.space, s.key.Range().Label("count"), grain.Sum[int32](), s.rank, func(i int, count []int32) {
		count[s.key.At(i)]++
	})
	if err != nil {
		return err
	}
	if _, err := algo.ExclusiveScan(s.space, s.rank, s.rank, grain.Sum[int32]()); err != nil {
		return err
	}
	return grain.For(s.space, once.Label("probe"), func(int) {
		for k, p := range s.probes {
			s.probed.Ptr(r)[k] = int(s.rank.At(int(s.key.At(p.position))))
		}
	})
}

func (s *is) results() ([]result, error) {
	probed, err := s.probed.Download()
	if err != nil {
		return nil, err
	}
	var results []result
	for r, got := range probed {
		var want [isProbes]int
		for k, p := range s.probes {
			want[k] = p.base + p.slope*(r+1)
		}
		results = append(results, exactly(fmt.Sprint("ranks in round ", r+1), got, want))
	}
	descents, err := s.descents()
	return append(results, exactly("keys out of order", descents, 0)), err
}

// descents puts the keys where the ranks say, which uses those up, and counts the keys that are greater than the next.
func (s *is) descents() (int, error) {
	sorted, err := grain.NewView1[int32](s.space, "sorted", s.keys)
	if err != nil {
		return 0, err
	}
	defer sorted.Free()
	err = grain.For(s.space, s.key.Range().Label("place"), func(i int) {
		key := s.key.At(i)
		sorted.Set(int(grain.AtomicFetchAdd(s.rank.Ptr(int(key)), 1)), key)
	})
	if err != nil {
		return 0, err
	}
	return grain.Reduce(s.space, grain.Range(1, s.keys).Label("descents"), grain.Sum[int](), func(i int) int {
		if sorted.At(i-1) > sorted.At(i) {
			return 1
		}
		return 0
	})
}
