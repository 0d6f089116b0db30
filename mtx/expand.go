package mtx

import (
	"cmp"
	"fmt"
	"math/bits"
	"math/cmplx"
	"slices"
	"unsafe"

	"github.com/grainhpc/grain/internal/backend/sysinfo"
)

// expand returns the entries of the whole matrix, in order, given those that a file stores. It overwrites those.
// Its errors count rows and columns from 1, as the file does.
func expand[T Element](h header, stored []Entry[T]) ([]Entry[T], error) {
	if err := needRoom[T](2 * len(stored)); err != nil {
		return nil, err
	}
	// Summing before mirroring keeps the two triangles equal to the last bit.
	entries, err := sumDuplicates(h.field, sorted(stored, h.rows))
	if err != nil || h.symmetry == general {
		return entries, err
	}
	if h.format == array && h.symmetry == skew {
		for i := range int32(h.rows) {
			entries = append(entries, Entry[T]{Row: i, Col: i})
		}
	}
	if err := needRoom[T](5 * len(entries)); err != nil { // for the whole matrix, twice, and the buckets of its sort
		return nil, err
	}
	entries = slices.Grow(entries, len(entries))
	for _, e := range entries {
		if e.Row == e.Col {
			continue
		}
		v, exact := mirror(h.symmetry, e.Value)
		if !exact {
			return nil, inexact[T](fmt.Sprintf("the negative of the entry at (%d, %d)", e.Row+1, e.Col+1))
		}
		entries = append(entries, Entry[T]{e.Col, e.Row, v})
	}
	entries = sorted(entries, h.rows)
	for k := 1; k < len(entries); k++ {
		// Summing these would double the values of a file that lists both triangles.
		if e := entries[k]; byPlace(entries[k-1], e) == 0 {
			return nil, fmt.Errorf("a %s file stores one triangle, but this one has entries in both (%d, %d) and (%[3]d, %[2]d); "+
				"if it lists the whole matrix, call it general", h.symmetry, e.Row+1, e.Col+1)
		}
	}
	return entries, nil
}

// mirror returns the element across the diagonal from v, and whether a T holds it.
func mirror[T Element](s symmetry, v T) (across T, exact bool) {
	switch x := any(v).(type) {
	case int64:
		if s == skew {
			return -v, x == 0 || x != -x
		}
	case uint64:
		if s == skew {
			return -v, x == 0
		}
	case complex128:
		if s == hermitian {
			return any(cmplx.Conj(x)).(T), true
		}
	}
	if s == skew {
		return -v, true
	}
	return v, true
}

// sumDuplicates merges the sorted entries that are in one place, reusing their memory.
func sumDuplicates[T Element](f field, entries []Entry[T]) ([]Entry[T], error) {
	merged := entries[:0]
	for _, e := range entries {
		last := len(merged) - 1
		switch {
		case last < 0 || byPlace(merged[last], e) != 0:
			merged = append(merged, e)
		case f.isInteger() && !exactSum(merged[last].Value, e.Value):
			return nil, inexact[T](fmt.Sprintf("the sum of the entries at (%d, %d)", e.Row+1, e.Col+1))
		default:
			merged[last].Value += e.Value
		}
	}
	return merged, nil
}

// sorted returns a copy of the entries, in order of place. It is stable, since the order of a sum decides its last bits.
// A stable sort of them all is slow, so it first deals them into buckets of rows, of which there are no more than entries.
func sorted[T Element](entries []Entry[T], rows int) []Entry[T] {
	shift := bits.Len(uint(rows / (len(entries) + 1)))
	next := make([]int, rows>>shift+2)
	for _, e := range entries {
		next[int(e.Row)>>shift+1]++
	}
	for b := 1; b < len(next); b++ {
		next[b] += next[b-1]
	}
	result := make([]Entry[T], len(entries))
	for _, e := range entries {
		result[next[e.Row>>shift]] = e
		next[e.Row>>shift]++
	}
	start := 0
	for _, end := range next {
		slices.SortStableFunc(result[start:end], byPlace)
		start = end
	}
	return result
}

func byPlace[T Element](a, b Entry[T]) int {
	if a.Row != b.Row {
		return cmp.Compare(a.Row, b.Row)
	}
	return cmp.Compare(a.Col, b.Col)
}

// needRoom returns an error unless n more entries fit in memory.
// A small compressed file can hold billions, and Go cannot recover from an allocation that fails.
func needRoom[T Element](n int) error {
	const worthAsking = 1 << 26
	if size := n * int(unsafe.Sizeof(Entry[T]{})); size > worthAsking && size > sysinfo.Room() {
		return fmt.Errorf("out of memory: the matrix needs %d more bytes", size)
	}
	return nil
}
