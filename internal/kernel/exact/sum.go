// Package exact adds floating-point numbers without rounding, so that the order of the additions cannot matter.
//
// A sum is one fixed-point number, wide enough for every float64 (Kulisch's long accumulator). Its digits have
// spare bits, so that an addition propagates no carry (Neal, "Fast exact summation using small and large
// superaccumulators", 2015). Everything here can run in a kernel.
package exact

import (
	"math"
	"math/bits"
)

const (
	digitBits = 32
	digitMask = 1<<digitBits - 1

	// Bit 0 stands for 2^-1074, the smallest float64. The largest ends below bit 2098,
	// and the digits above leave room for a sum of 2^64 of them.
	lowest = -1074
	digits = 68

	// maxLoad keeps a digit within an int64, even when two sums of that load are joined.
	maxLoad = 1 << 29
)

// AddCost is about the number of instructions in [Sum.Add].
const AddCost = 32

// The kinds of value that a fixed-point number cannot tell of.
const (
	sawNaN = 1 << iota
	sawPlusInf
	sawMinusInf
	sawMinusZero
	sawOther // anything but −0
)

// A Sum is the exact sum of some numbers. The zero Sum is that of none.
// It holds no pointers, so its bytes can be sent to another process and joined there.
type Sum struct {
	digit [digits]int64 // the value is the sum of digit[i] × 2^(32i − 1074)
	load  uint32        // no digit's magnitude is above (load + 1) × 2^32
	saw   uint32
}

// Add adds x. A float32 converts to a float64 exactly.
func (s *Sum) Add(x float64) {
	word := math.Float64bits(x)
	exponent, mantissa, negative := uint32(word>>52)&0x7ff, word&(1<<52-1), word>>63 != 0
	switch {
	case exponent == 0x7ff && mantissa != 0:
		s.saw |= sawNaN
		return
	case exponent == 0x7ff && negative:
		s.saw |= sawMinusInf
		return
	case exponent == 0x7ff:
		s.saw |= sawPlusInf
		return
	case word == 1<<63:
		s.saw |= sawMinusZero
		return
	case exponent > 0:
		exponent, mantissa = exponent-1, mantissa|1<<52
	}
	s.saw |= sawOther

	// The mantissa starts at bit number exponent, and so lies across three digits.
	i, shift := int(exponent/digitBits&63), exponent%digitBits
	sign := 1 - 2*int64(word>>63)
	upper := mantissa >> (digitBits - shift)
	s.digit[i] += sign * int64(mantissa<<shift&digitMask)
	s.digit[i+1] += sign * int64(upper&digitMask)
	s.digit[i+2] += sign * int64(upper>>digitBits)
	if s.load++; s.load >= maxLoad {
		s.carry()
	}
}

// Widen returns float64(x), by integer arithmetic alone.
func Widen(x float32) float64 {
	word := math.Float32bits(x)
	exponent, fraction := uint64(word>>23&0xff), word&(1<<23-1)
	switch {
	case exponent == 0xff:
		exponent = 0x7ff
	case exponent > 0:
		exponent += 1023 - 127
	case fraction != 0: // a subnormal number, whose leading bit becomes implicit
		shift := uint(24 - bits.Len32(fraction))
		exponent, fraction = uint64(1023-126-shift), fraction<<shift&(1<<23-1)
	}
	return math.Float64frombits(uint64(word>>31)<<63 | exponent<<52 | uint64(fraction)<<29)
}

// Join adds the numbers of other.
func (s *Sum) Join(other *Sum) {
	for i := range digits {
		s.digit[i] += other.digit[i]
	}
	s.saw |= other.saw
	if s.load += other.load + 1; s.load >= maxLoad {
		s.carry()
	}
}

// carry brings every digit into [0, 2^32), but for the last, which takes the sign.
func (s *Sum) carry() {
	for i := range digits - 1 {
		s.digit[i+1] += s.digit[i] >> digitBits
		s.digit[i] &= digitMask
	}
	s.load = 0
}

// Float64 returns the float64 nearest to the sum, ties to even. As in IEEE 754, it is NaN if a NaN or both infinities
// were added, and −0 if nothing but −0 was. A finite sum overflows only if its exact value does.
func (s Sum) Float64() float64 { return math.Float64frombits(s.round(52, 11)) }

// Float32 is like [Sum.Float64]. It rounds once, from the exact sum.
func (s Sum) Float32() float32 { return math.Float32frombits(uint32(s.round(23, 8))) }

// round returns the bits of the sum in the format that has those widths of fraction and exponent. It changes s.
func (s *Sum) round(fraction, exponent uint) uint64 {
	infinity, minus := (uint64(1)<<exponent-1)<<fraction, uint64(1)<<(exponent+fraction)
	switch {
	case s.saw&sawNaN != 0 || s.saw&(sawPlusInf|sawMinusInf) == sawPlusInf|sawMinusInf:
		return infinity | 1<<(fraction-1)
	case s.saw&sawPlusInf != 0:
		return infinity
	case s.saw&sawMinusInf != 0:
		return minus | infinity
	case s.saw == sawMinusZero:
		return minus
	}

	var sign uint64
	if s.carry(); s.digit[digits-1] < 0 {
		sign = minus
		for i := range digits {
			s.digit[i] = -s.digit[i]
		}
		s.carry()
	}
	length := 0
	for i := range digits {
		if s.digit[i] != 0 {
			length = i*digitBits + bits.Len64(uint64(s.digit[i]))
		}
	}

	// The result keeps the bits from unit up. That of a subnormal number is the least that the format has.
	least := 2 - 1<<(exponent-1) - int(fraction) - lowest
	unit := max(length-int(fraction)-1, least)
	var kept uint64
	for i := length - 1; i >= unit; i-- {
		kept = kept<<1 | s.bit(i)
	}
	if unit > 0 && s.bit(unit-1) != 0 && (kept&1 != 0 || s.anyBelow(unit-1)) {
		kept++
	}
	// The leading bit, and a carry out of the fraction, add to the exponent's field.
	return sign | min(uint64(unit-least)<<fraction+kept, infinity)
}

func (s *Sum) bit(i int) uint64 { return uint64(s.digit[i/digitBits]) >> uint(i%digitBits) & 1 }

func (s *Sum) anyBelow(bit int) bool {
	rest := s.digit[bit/digitBits] & (1<<uint(bit%digitBits) - 1)
	for i := range bit / digitBits {
		rest |= s.digit[i]
	}
	return rest != 0
}
