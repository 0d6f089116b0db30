// Package random draws pseudo-random numbers in kernels, and fills views with them.
//
// The generator is Philox4x32-10, of Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3" (SC 2011).
// It computes each number from a seed, a stream's index and a position, so there is no pool of states to lock, and no result
// depends on which thread draws it. Integers and uniform floats are the same on every space and for every number of threads.
// Normal and exponential draws are too, but for the last bits of package math.
//
// It is not for cryptography.
package random

// A Philox is a position in one stream of 2⁶⁴ words of 32 bits. It is a small value that works in kernels and on the host,
// and a *Philox is a [math/rand/v2.Source]. A copy repeats the draws of the original. It is not for concurrent use.
//
// Words 4n to 4n+3 are the [Block] whose counter is n and then the stream's index, and whose key is the seed, each with its low
// half first. Uint32, Uint32N and Float32 take one word. Every other draw takes two, from the next even position.
type Philox struct {
	stream
	position uint64
	current  block // holds the word at position, unless that is the first of its block
}

// New returns the start of a seed's stream of the given index, such as a kernel's point. Streams are independent.
func New(seed uint64, index int) Philox { return Philox{stream: stream{seed, uint64(index)}} }

// Position returns the number of words that have been used. With the seed and the index, it is the whole state.
func (g *Philox) Position() uint64 { return g.position }

// Skip passes over n words, in constant time.
func (g *Philox) Skip(n uint64) {
	if g.position += n; g.position%blockWords != 0 {
		g.current = g.block(g.position / blockWords)
	}
}

// skipDraws passes over n draws of one or two words.
func (g *Philox) skipDraws(n, words uint64) { g.Skip(g.aligned(words) + n*words - g.position) }

// next uses one or two words, and returns their bits and their position.
func (g *Philox) next(words uint64) (bits, at uint64) {
	at = g.aligned(words)
	if at%blockWords == 0 {
		g.current = g.block(at / blockWords)
	}
	g.position = at + words
	return g.current.from(at), at
}

// aligned returns the position of the next draw of one or two words.
func (g *Philox) aligned(words uint64) uint64 { return (g.position + words - 1) &^ (words - 1) }

const (
	blockWords = 4
	lastBlock  = 1<<64/blockWords - 1 // after which a stream repeats
)

// A block is four words, with the first in the low bits of lo.
type block struct{ lo, hi uint64 }

// from returns the bits that start at a position, which is in b. Only one word of them is valid if it is odd.
func (b block) from(position uint64) uint64 {
	bits := b.lo
	if position&2 != 0 {
		bits = b.hi
	}
	return bits >> (position << 5 & 32)
}

type stream struct{ seed, index uint64 }

// block returns the n-th of s.
//
// Each word is kept in the low half of 64 bits, whatever is above it. The host's vector multiply reads and writes
// just that form, so lanes never change width between rounds.
func (s stream) block(n uint64) block {
	const (
		multiplier0, multiplier1 = 0xD2511F53, 0xCD9E8D57
		bump0, bump1             = 0x9E3779B9, 0xBB67AE85
		low                      = 1<<32 - 1
	)
	c0, c1, c2, c3 := n, n>>32, s.index, s.index>>32
	k0, k1 := s.seed, s.seed>>32
	for range 10 {
		p, q := c0&low*multiplier0, c2&low*multiplier1
		c0, c1, c2, c3 = q>>32^c1^k0, q, p>>32^c3^k1, p
		k0, k1 = k0+bump0, k1+bump1
	}
	return block{c0&low | c1<<32, c2&low | c3<<32}
}

// Block is the Philox4x32-10 function, for those who lay out counters in a way of their own.
func Block(counter [4]uint32, key [2]uint32) [4]uint32 {
	join := func(lo, hi uint32) uint64 { return uint64(lo) | uint64(hi)<<32 }
	b := stream{join(key[0], key[1]), join(counter[2], counter[3])}.block(join(counter[0], counter[1]))
	return [4]uint32{uint32(b.lo), uint32(b.lo >> 32), uint32(b.hi), uint32(b.hi >> 32)}
}
