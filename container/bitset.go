package container

import (
	"math/bits"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/internal/kernel/strided"
)

// A Bitset is a set of the integers from 0 up to its length, which any number of threads can use at once.
// Like a view, it is a small value that shares its elements. Its operations are relaxed atomics: see [grain.MemoryFence].
type Bitset struct {
	words grain.View1[uint32] // the bits past the length are 0
	n     int
}

const wordBits = 32

// NewBitset returns an empty set of length n in the memory of s. The label names it in errors.
func NewBitset(s *grain.Space, label string, n int) (Bitset, error) {
	if err := checkLength(label, "length", n); err != nil {
		return Bitset{}, err
	}
	words, err := grain.NewView1[uint32](s, label, (n+wordBits-1)/wordBits)
	if err != nil {
		return Bitset{}, err
	}
	return Bitset{words, n}, nil
}

// Len returns the number of integers that b can hold.
func (b Bitset) Len() int { return b.n }

// Range returns the policy over the integers that b can hold.
func (b Bitset) Range() grain.RangePolicy { return grain.Range(0, b.n) }

// Has reports whether i is in the set.
func (b Bitset) Has(i int) bool {
	word, bit := b.locate(i)
	return grain.AtomicLoad(word)&bit != 0
}

// Insert adds i, and reports whether it was absent. Of threads that insert one integer at once, one is told so.
func (b Bitset) Insert(i int) bool {
	word, bit := b.locate(i)
	return grain.AtomicLoad(word)&bit == 0 && grain.AtomicFetchOr(word, bit)&bit == 0 // a load leaves the line shared
}

// Delete removes i, and reports whether it was there. Of threads that delete one integer at once, one is told so.
func (b Bitset) Delete(i int) bool {
	word, bit := b.locate(i)
	return grain.AtomicLoad(word)&bit != 0 && grain.AtomicFetchAnd(word, ^bit)&bit != 0
}

func (b Bitset) locate(i int) (word *uint32, bit uint32) {
	strided.CheckIndex(strided.BlockOf(b.words), i, b.n)
	return b.words.Ptr(i >> 5), 1 << (i & (wordBits - 1))
}

// Count waits, and returns the number of integers in the set.
func (b Bitset) Count() (int, error) {
	words := b.words
	return grain.Reduce(home(words), words.Range().Label("container.Bitset.Count"), grain.Sum[int](), func(w int) int {
		return bits.OnesCount32(words.At(w))
	})
}

// Clear removes every integer, in order with the other work on s.
func (b Bitset) Clear(s *grain.Space) error { return b.setWords(s, "container.Bitset.Clear", 0) }

// Fill inserts every integer, in order with the other work on s.
func (b Bitset) Fill(s *grain.Space) error {
	return b.setWords(s, "container.Bitset.Fill", 1<<wordBits-1)
}

func (b Bitset) setWords(s *grain.Space, label string, word uint32) error {
	return grain.For(s, b.words.Range().Label(label), func(w int) {
		b.words.Set(w, word>>uint(max((w+1)*wordBits-b.n, 0)))
	})
}

// Download waits, and returns the integers in the set, in order.
func (b Bitset) Download() ([]int, error) {
	words, err := b.words.Download()
	var members []int
	for w, word := range words {
		for ; word != 0; word &= word - 1 {
			members = append(members, w*wordBits+bits.TrailingZeros32(word))
		}
	}
	return members, err
}

// Free releases the memory of b, as a view's Free does.
func (b Bitset) Free() { b.words.Free() }
