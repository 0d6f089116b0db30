//go:build long

package sorting

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"github.com/grainhpc/grain"
)

// awkward returns floats with many ties, NaNs and both zeros.
func awkward(n int) []float64 {
	special := []float64{math.NaN(), 0, math.Copysign(0, -1), math.Inf(1), math.Inf(-1)}
	return tabulate(n, func(i int) float64 {
		if h := hash(i) % 50; h >= 5 {
			return float64(h) - 25
		}
		return special[hash(i)%50]
	})
}

func runningSums(first int, lengths []int) []int {
	offsets := []int{first}
	for i, n := range lengths {
		offsets = append(offsets, offsets[i]+n)
	}
	return offsets
}

// segmentOrder is stableOrder within each segment.
func segmentOrder[K any](keys []K, offsets []int, compare func(a, b K) int) []int {
	order := indices[int](len(keys))
	for i := 1; i < len(offsets); i++ {
		slices.SortStableFunc(order[offsets[i-1]:offsets[i]], func(a, b int) int { return compare(keys[a], keys[b]) })
	}
	return order
}

func TestSegments(t *testing.T) {
	withEachSorter(t, func(t *testing.T, s Sorter) {
		for _, offsets := range [][]int{
			nil,
			{3},
			runningSums(0, indices[int](70)),
			runningSums(5, slices.Concat(around(128, 256), []int{0, 0, 3000, 1})),
			runningSums(1, around(1024)),
			runningSums(2, slices.Concat(slices.Repeat([]int{0, 5, 1, 9}, 20), around(fewToInsert), []int{200})),
		} {
			n := slices.Max(append(offsets, 0)) + 9
			keys := awkward(n)
			k, v := upload(t, s, "keys", keys), upload(t, s, "values", indices[int](n))
			must(t, Segments(s, k, v, upload(t, s, "offsets", offsets)))
			order := segmentOrder(keys, offsets, cmp.Compare[float64])
			sameBits(t, "keys", download(t, k), gather(keys, order))
			sameBits(t, "values", download(t, v), order)
		}
	})
}

func TestSegmentsFunc(t *testing.T) {
	withEachSorter(t, func(t *testing.T, s Sorter) {
		offsets := runningSums(0, []int{0, 1, 40, 300, 64})
		original, bounds := noise32(slices.Max(offsets)), upload(t, s, "offsets", offsets)
		keys := upload(t, s, "keys", original)
		must(t, SegmentsFunc(s, keys, grain.View1[None]{}, bounds, coarse))
		sameBits(t, "keys", download(t, keys), gather(original, segmentOrder(original, offsets, coarse)))

		for _, every := range []int{1, 30, 500} {
			keys, values := upload(t, s, "keys", original), upload(t, s, "values", indices[uint32](len(original)))
			must(t, SegmentsFunc(s, keys, values, bounds, fickle(t, s, every)))
			samePairs(t, keys, values, original)
		}
	})
}

func TestBadOffsets(t *testing.T) {
	onEachSpace(t, func(t *testing.T, s Sorter) {
		data := []float64{4, 3, 2, 1}
		keys, values := upload(t, s, "keys", data), upload(t, s, "values", indices[int](4))
		for text, offsets := range map[string][]int{
			"offset 2 is 5, which is out of range for 4 keys":   {0, 2, 5},
			"offset 0 is -1, which is out of range for 4 keys":  {-1, 4},
			"offset 2 is 2, which is less than the 3 before it": {0, 3, 2, 4},
		} {
			err := Segments(s, keys, values, upload(t, s, "offsets", offsets))
			wantError(t, cmp.Or(err, s.space.Fence()), text)
			keys.Download() // the first read of each may return the failure too
			values.Download()
		}
		wantError(t, Segments(s, keys, values, values.Slice(0, 0, 2)), "overlaps")
		sameBits(t, "keys", download(t, keys), data)
	})
}

func TestInTeam(t *testing.T) {
	onEachSpace(t, func(t *testing.T, s Sorter) {
		const room = 700
		offsets := runningSums(0, []int{0, 1, 2, 31, 32, 33, 257, room})
		original, bounds := awkward(slices.Max(offsets)), upload(t, s, "offsets", offsets)
		order := segmentOrder(original, offsets, cmp.Compare[float64])
		keyScratch, valueScratch := grain.TeamScratch[float64](0, 2*room), grain.TeamScratch[int](0, 2*room)
		sortAll := func(size, spareStart, spare int) (grain.View1[float64], grain.View1[int], error) {
			keys, values := upload(t, s, "keys", original), upload(t, s, "values", make([]int, len(original)))
			err := grain.For(s.space, grain.Teams(len(offsets)-1, size), func(team grain.Team) {
				lo := bounds.At(team.LeagueRank())
				n := bounds.At(team.LeagueRank()+1) - lo
				k, v := keyScratch.Slice(team), valueScratch.Slice(team)
				for i := range team.ThreadRange(0, n).All() {
					k[i], v[i] = keys.At(lo+i), lo+i
				}
				InTeam(team, k[:n], v[:n], k[spareStart:][:spare], v[room:])
				for i := range team.ThreadRange(0, n).All() {
					keys.Set(lo+i, k[i])
					values.Set(lo+i, v[i])
				}
			})
			return keys, values, cmp.Or(err, s.space.Fence())
		}
		for _, size := range []int{1, 3, 33, 256} {
			keys, values, err := sortAll(size, room, room)
			must(t, err)
			sameBits(t, "keys", download(t, keys), gather(original, order))
			sameBits(t, "values", download(t, values), order)
		}
		_, _, err := sortAll(3, room, room-1)
		wantError(t, err, "cannot sort 700 keys with room for 699 spare keys")
		_, _, err = sortAll(3, room-1, room)
		wantError(t, err, "cannot sort 700 keys, since two of the keys, the values and their spares overlap")
	})
}
