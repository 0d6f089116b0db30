package fixed

import (
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/internal/test/testspace"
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

// Outputs that are larger than the cache are streamed, in whole lines. The rows of these start and end inside a line.
// The singles and the pairs reach the start of one together, and so are both streamed; the doubles are out of step.
func TestStreamedOutputs(t *testing.T) {
	const rows, columns = 1 << 14, 1031 // 64 MiB of float32, which is large for any cache
	testspace.Run(t, func(t *testing.T, s *grain.Space) {
		if !s.IsHost() || testing.Short() {
			t.Skip("only the host streams, and the outputs are large")
		}
		f32, f64, z := make([]float32, rows*columns+3), make([]float64, rows*columns+1), make([]complex128, rows*columns+3)
		singles, doubles, pairs := grain.Wrap2(f32[3:], rows, columns), grain.Wrap2(f64[1:], rows, columns), grain.Wrap2(z[3:], rows, columns)
		must(t, grain.For2(s, grain.MDRange([2]int{0, 1}, [2]int{rows, columns}), func(i, j int) {
			singles.Set(i, j, float32(int32(i-j)))
			doubles.Set(i, j, float64(int32(i+j)))
			pairs.Set(i, j, complex(float64(i), float64(int32(j))))
		}))
		for p := range rows * columns {
			i, j := p/columns, p%columns
			if j == 0 {
				i = 0 // the column is left as it was
			}
			if f32[3+p] != float32(i-j) || f64[1+p] != float64(i+j) || z[3+p] != complex(float64(i), float64(j)) {
				t.Fatalf("point (%d, %d) stores %v, %v and %v", p/columns, j, f32[3+p], f64[1+p], z[3+p])
			}
		}
	})
}
