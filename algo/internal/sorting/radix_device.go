package sorting

import (
	"unsafe"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/hint"
)

const (
	digitBits = 8
	radix     = 1 << digitBits
)

// A pass is told to sort by the digit at some shift, or one of these.
const (
	skipPass = -1
	copyPass = -2 // brings the pairs home after an odd number of passes
)

// onesweep sorts from the least significant digit up (Adinets and Merrill, "Onesweep: A Faster Least Significant
// Digit Radix Sort for GPUs", 2022). One pass counts all the digits, and then each digit takes one pass.
//
// The host queues as many passes as the keys have digits, rounded up to an even number. The device deals out to the first of
// them the digits in which the keys differ, and the rest return at once. So no pass has to find out where the pairs are.
func onesweep[K, V any](s Sorter, c coding[K], data, spare pairs[K, V]) error {
	n, digits := data.len(), sizeOf[K]()
	passes, bytes := digits+digits%2, sizeOf[K]()+sizeOf[V]()
	h := s.fittedSweepShape(bytes)

	// The tiles' statuses take at most 1/25 of the room of the data, but a launch has enough tiles to fill a device.
	portion := min(ceilDiv(n, h.tile()), s.portion/h.tile(), max(512, n/25*bytes/(4*radix)))
	statuses, err := borrow[uint32](s, portion*radix+1)
	if err != nil {
		return err
	}
	defer statuses.release()
	table, err := borrow[int](s, (digits+passes+1)*radix+passes)
	if err != nil {
		return err
	}
	defer table.release()
	row := func(i, rows int) column[int] { return table.slice(i*radix, (i+rows)*radix) }
	counts, starts, later := row(0, digits), row(digits, passes), row(digits+passes, 1)
	shifts := table.slice(table.len()-passes, table.len())

	if err := countDigits(s, c, data.keys, counts); err != nil {
		return err
	}
	if err := planPasses(s, n, counts, starts, shifts); err != nil {
		return err
	}
	for pass := range passes {
		w := sweep[K, V]{coding: c, progress: s.has.Progress, dst: spare, shift: shifts.slice(pass, pass+1), starts: row(digits+pass, 1), ends: later}
		for w.first = 0; w.first < n; w.first += portion * h.tile() {
			w.src = data.slice(w.first, min(n, w.first+portion*h.tile()))
			w.statuses = statuses.slice(0, ceilDiv(w.src.len(), h.tile())*radix+1)
			if err := w.run(s, h); err != nil {
				return err
			}
			w.starts, w.ends = w.ends, w.starts
		}
		data, spare = spare, data
	}
	return nil
}

func zero[T any](s Sorter, c column[T]) error {
	return s.each("sort: clear", c.len(), func(i int) { c.set(i, *new(T)) })
}

// countDigits sets counts to a histogram for each digit of the keys.
func countDigits[K any](s Sorter, c coding[K], keys column[K], counts column[int]) error {
	const (
		items       = 8
		mostPerTeam = 1 << 31 // so that 32 bits can count them
	)
	if err := zero(s, counts); err != nil {
		return err
	}
	n, threads, wide := keys.len(), min(512, s.has.TeamThreads), s.has.WideAtomics
	tile := threads * items
	teams := max(min(ceilDiv(n, tile), ceilDiv(s.space.Concurrency(), threads)), ceilDiv(n, mostPerTeam))
	scratch := grain.TeamScratch[uint32](0, sizeOf[K]()*radix)
	return grain.For(s.space, grain.Teams(teams, threads).Bounds(threads, 4).Label("sort: count"), func(t grain.Team) {
		threads, tile := t.Size(), t.Size()*items
		bins := scratch.Slice(t)[:sizeOf[K]()*radix]
		for i := range t.ThreadRange(0, len(bins)).All() {
			bins[i] = 0
		}
		t.Barrier()
		count := func(key K) {
			x := c.image(key)
			hint.Unrolled(sizeOf[K](), func(d int) { grain.AtomicFetchAdd(&bins[d*radix+int(x>>uint(d*digitBits)&(radix-1))], 1) })
		}
		first := t.LeagueRank() * tile
		for ; first+tile <= n; first += teams * tile {
			var own [items]K // all are loaded before any is counted, so that the loads overlap
			hint.Unrolled(items, func(k int) { own[k] = keys.at(below(first+t.Rank()+k*threads, n)) })
			hint.Unrolled(items, func(k int) { count(own[k]) })
		}
		for i := first + t.Rank(); i < n; i += threads {
			count(keys.at(i))
		}
		t.Barrier()
		for i := range t.ThreadRange(0, len(bins)).All() {
			if bins[i] > 0 && hint.Const(wide) {
				grain.AtomicFetchAdd(counts.ptr(i), int(bins[i]))
			} else if bins[i] > 0 { // the halves of the count, with a carry
				if halves := (*[2]uint32)(unsafe.Pointer(counts.ptr(i))); grain.AtomicFetchAdd(&halves[0], bins[i])+bins[i] < bins[i] {
					grain.AtomicFetchAdd(&halves[1], 1)
				}
			}
		}
	})
}

// planPasses gives each pass its shift, and the place where the keys with each value of its digit start.
func planPasses(s Sorter, n int, counts, starts, shifts column[int]) error {
	return grain.For(s.space, grain.Teams(1, radix).Label("sort: plan"), func(t grain.Team) {
		pass := 0
		for digit := range counts.len() / radix {
			count := counts.at(digit*radix + t.Rank())
			if grain.TeamReduce(t, grain.Max[int](), count) == n {
				continue
			}
			start, _ := grain.TeamScan(t, grain.Sum[int](), count)
			starts.set(pass*radix+t.Rank(), start)
			t.Single(func() { shifts.set(pass, digit*digitBits) })
			pass++
		}
		t.Single(func() {
			for rest := pass; rest < shifts.len(); rest++ {
				shifts.set(rest, skipPass)
			}
			if pass%2 == 1 {
				shifts.set(pass, copyPass)
			}
		})
	})
}
