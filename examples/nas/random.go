package main

// A generator is the state of NPB's random numbers: x ← 5¹³·x mod 2⁴⁶. Products may wrap, since 2⁴⁶ divides 2⁶⁴.
type generator uint64

const (
	multiplier = 1220703125
	modulus    = 1 << 46
)

// skip returns g as it will be after n numbers, in O(log n) steps. So any point of a kernel can find its part of the stream.
func (g generator) skip(n int) generator {
	for factor := generator(multiplier); n > 0; n >>= 1 {
		if n&1 != 0 {
			g *= factor
		}
		factor *= factor
	}
	return g % modulus
}

// next returns a number between 0 and 1.
func (g *generator) next() float64 {
	*g = *g * multiplier % modulus
	return float64(*g) / modulus
}
