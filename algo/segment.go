package algo

import (
	"cmp"

	"github.com/grainhpc/grain"
)

// RunLengthEncode finds the runs of equal elements in src, and returns their number. It stores the first element of each
// at the front of values, and its length at the front of lengths, which must both have room for them.
func RunLengthEncode[T comparable](s *grain.Space, values grain.View1[T], lengths grain.View1[int], src grain.View1[T]) (n int, err error) {
	const op = "algo.RunLengthEncode"
	first, second, in := operandOf("values", values), operandOf("lengths", lengths), operandOf("src", src)
	if err := cmp.Or(apart(op, first, second, in), apart(op, second, in)); err != nil {
		return 0, err
	}
	return withRuns(s, op, src, first, second, func(offsets grain.View1[int], n int) error {
		return grain.For(s, grain.Range(0, n).Label(op), func(k int) {
			values.Set(k, src.At(offsets.At(k)))
			lengths.Set(k, offsets.At(k+1)-offsets.At(k))
		})
	})
}

// ReduceByKey finds the runs of equal elements in keys, and returns their number. It stores the first key of each at the
// front of unique, and the reduction of its values at the front of totals, which must both have room for them.
// Keys and values have equal lengths. The reducer is used as [ReduceSegments] uses it.
func ReduceByKey[K comparable, V any](s *grain.Space, unique grain.View1[K], totals grain.View1[V], keys grain.View1[K], values grain.View1[V], r grain.Reducer[V]) (n int, err error) {
	const op = "algo.ReduceByKey"
	first, second := operandOf("unique", unique), operandOf("totals", totals)
	k, v := operandOf("keys", keys), operandOf("values", values)
	if err := cmp.Or(sameLength(op, k, v), apart(op, first, second, k, v), apart(op, second, k, v)); err != nil {
		return 0, err
	}
	return withRuns(s, op, keys, first, second, func(offsets grain.View1[int], n int) error {
		if err := reduceSegments(s, op, totals.Slice(0, 0, n), values, offsets, r); err != nil {
			return err
		}
		return grain.For(s, grain.Range(0, n).Label(op), func(k int) { unique.Set(k, keys.At(offsets.At(k))) })
	})
}

// withRuns counts the runs of keys and, if both results have room, calls use with the n+1 offsets that bound them.
func withRuns[K comparable](s *grain.Space, op string, keys grain.View1[K], first, second operand, use func(offsets grain.View1[int], n int) error) (int, error) {
	end := keys.Len()
	offsets, release, err := temporary[int](s, op, min(end, first.length, second.length)+1)
	if err != nil {
		return 0, err
	}
	defer release()
	bounds, err := enumerate(s, op, end+1,
		func(i int) bool { return i == 0 || i == end || keys.At(i) != keys.At(i-1) },
		func(i, rank int) {
			if rank < offsets.Len() {
				offsets.Set(rank, i)
			}
		})
	n := bounds - 1
	if err := cmp.Or(err, needRoom(op, first, n), needRoom(op, second, n)); err != nil {
		return 0, err
	}
	if err := use(offsets, n); err != nil {
		return 0, err
	}
	return n, s.Fence()
}

// ReduceSegments sets dst[k] to the reduction of the elements of src from offsets[k] up to offsets[k+1], as
// [grain.NestedReduce] would: the join must commute, an empty segment gives the identity, and Finally is applied to each.
//
// Offsets is one longer than dst. ReduceSegments waits to check that it never descends, and stays within src.
// In a recording, the check fails as a kernel does.
func ReduceSegments[T any, O grain.Integer](s *grain.Space, dst, src grain.View1[T], offsets grain.View1[O], r grain.Reducer[T]) error {
	const op = "algo.ReduceSegments"
	out, in, cuts := operandOf("dst", dst), operandOf("src", src), operandOf("offsets", offsets)
	if offsets.Len() != dst.Len()+1 {
		return opError(op, "%v has length %d, but the %d segments of %v need one more", cuts, offsets.Len(), dst.Len(), out)
	}
	if err := apart(op, out, in, cuts); err != nil {
		return err
	}
	if err := checkOffsets(s, op, offsets, src.Len()); err != nil {
		return err
	}
	return reduceSegments(s, op, dst, src, offsets, r)
}

// checkOffsets sees that they ascend from 0 or more up to n or less.
func checkOffsets[O grain.Integer](s *grain.Space, op string, offsets grain.View1[O], n int) error {
	wrong := func(k int) bool { return uint(offsets.At(k)) > uint(n) || offsets.At(k) < offsets.At(max(k-1, 0)) }
	if s.IsRecorder() {
		return grain.For(s, offsets.Range().Label(op), func(k int) {
			grain.Require(!wrong(k), "element %d of offsets is %d, but offsets must ascend within [0, %d]", k, int(offsets.At(k)), n)
		})
	}
	bad, err := firstIndex(s, op, offsets.Len(), wrong)
	if err != nil || bad < 0 {
		return err
	}
	offset, err := element(s, offsets, bad)
	return cmp.Or(err, opError(op, "element %d of %v is %d, but offsets must ascend within [0, %d]", bad, operandOf("offsets", offsets), offset, n))
}

const (
	enoughSpans  = 8192 // to give each warp that a large GPU can hold one of them
	shortestPart = 2048 // of a segment that is cut, on average
)

// reduceSegments is ReduceSegments without the checks. If the segments are few and long, it cuts each into parts.
// How many does not depend on the number of workers, so neither do the bits of the result.
func reduceSegments[T any, O grain.Integer](s *grain.Space, op string, dst, src grain.View1[T], offsets grain.View1[O], r grain.Reducer[T]) error {
	n := dst.Len()
	if n == 0 {
		return nil
	}
	parts := min(enoughSpans, src.Len()/shortestPart) / n
	if parts < 2 {
		return reduceSpans(s, op, dst, src, r, func(k int) (lo, hi int) { return int(offsets.At(k)), int(offsets.At(k + 1)) })
	}
	partial, release, err := temporary[T](s, op, n*parts)
	if err != nil {
		return err
	}
	defer release()
	err = reduceSpans(s, op, partial, src, r.Finally(nil), func(p int) (lo, hi int) {
		k, part := p/parts, p%parts
		start, length := int(offsets.At(k)), int(offsets.At(k+1)-offsets.At(k))
		return start + length*part/parts, start + length*(part+1)/parts
	})
	if err != nil {
		return err
	}
	return reduceSpans(s, op, dst, partial, r, func(k int) (lo, hi int) { return k * parts, (k + 1) * parts })
}

// reduceSpans gives each element of dst to a thread, which on a GPU has about as many lanes as a span has elements.
func reduceSpans[T any](s *grain.Space, op string, dst, src grain.View1[T], r grain.Reducer[T], span func(k int) (lo, hi int)) error {
	n := dst.Len()
	size, lanes := 1, 1
	if !s.IsHost() {
		switch mean := src.Len() / n; {
		case mean >= 32:
			lanes = 32
		case mean >= 4:
			lanes = 4
		}
		size = 128 / lanes
	}
	if err := r.Check(); err != nil {
		return opError(op, "%v", err)
	}
	return grain.For(s, grain.Teams((n+size-1)/size, size).Lanes(lanes).Label(op), func(t grain.Team) {
		k := t.LeagueRank()*t.Size() + t.Rank()
		if k >= n {
			return
		}
		dst.Set(k, grain.NestedReduce(t.VectorRange(span(k)), r, func(i int) T { return src.At(i) }))
	})
}
