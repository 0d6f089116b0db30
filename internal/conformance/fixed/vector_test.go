package fixed

import (
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/internal/testspace"
)

// Only operands whose upper halves are 0 may get the multiply that ignores them.
func TestWideProducts(t *testing.T) {
	asPlainGo(t, func(i int) int {
		x := uint64(i) * 0x9e3779b97f4a7c15
		y := x*x + 1
		sum := uint64(uint32(x))*uint64(uint16(y)) ^ x>>32*(y&0xffffffff) ^ x&0xffff*0xffffffff
		sum += x >> 31 * (y >> 32)
		sum ^= x & 0x1ffffffff * (y >> 33)
		sum += y >> 32 * 0x100000001
		return int(sum) ^ int(x)>>32*(int(y)&0xffffffff) + int(int32(x))*int(uint32(y))
	})
}

// The fields of whole elements are interleaved in registers. Those of parts of elements must leave the rest alone.
func TestRecordStores(t *testing.T) {
	type record struct {
		Z     complex128
		Bytes [4]uint8
	}
	type mixed struct {
		F float32
		I int32
	}
	const n = 100
	testspace.Run(t, func(t *testing.T, s *grain.Space) {
		z, bytes, pairs, halves := make([]complex128, n), make([][4]uint8, n), make([]mixed, n), make([][2][2]int16, n)
		records := make([]record, n)
		hash := func(i int) int { // enough work that vectors pay
			for range 30 {
				i = i ^ i<<7 ^ int(uint(i)>>9)
			}
			return i
		}
		element := func(i int, z *complex128, bytes *[4]uint8, pair *mixed, half *[2]int16) {
			h := hash(i)
			*z = complex(float64(i), float64(int32(h)))
			*bytes = [4]uint8{uint8(h), uint8(i), 7, uint8(h >> 8)}
			*pair = mixed{float32(i), int32(h)}
			*half = [2]int16{int16(h), int16(i)}
		}
		must(t, grain.For(s, grain.Range(0, n), func(i int) { element(i, &z[i], &bytes[i], &pairs[i], &halves[i][1]) }))
		must(t, grain.For(s, grain.Range(0, n), func(i int) { records[i].Z = complex(float64(i), float64(int32(hash(i)))) }))
		for i := range n {
			var want record
			var pair mixed
			var half [2][2]int16
			element(i, &want.Z, &want.Bytes, &pair, &half[1])
			if z[i] != want.Z || bytes[i] != want.Bytes || pairs[i] != pair || halves[i] != half || records[i] != (record{Z: want.Z}) {
				t.Fatalf("point %d stores %v %v %v %v %v, want %v %v %v", i, z[i], bytes[i], pairs[i], halves[i], records[i], want, pair, half)
			}
		}
	})
}

func pick[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}

// A comparison chooses between values that are narrower than its operands, or wider, or as wide.
func TestChoicesOfEveryWidth(t *testing.T) {
	asPlainGo(t, func(i int) int {
		x := uint64(i) * 0x9e3779b97f4a7c15
		y := x*x + 1
		sum := int(pick(int8(x) < int8(y), x, y)) + int(pick(x < y, int16(x), int16(y)))
		sum += int(pick(float32(int32(x)) <= float32(int32(y)), float32(i), 7)) + int(pick(uint16(x) < uint16(y), int32(x), int32(y)))
		return sum + int(pick((x&8 == 0) == (y&16 == 0), uint8(x), 3))
	})
}
