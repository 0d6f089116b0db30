// Package held has literals whose captures the compiler meets in an order, or a number, that is not obvious.
package held

import (
	"iter"
	"unsafe"
)

const off, on = false, true

var Sink []func() int

func Conditions(a, b, c, d int, p, q bool) {
	Sink = append(Sink,
		func() int {
			if off {
				return c
			} else if on {
				return b
			} else {
				return d
			}
		},
		func() int {
			if p && off && c > 0 {
				return d
			}
			if on || q {
				b++
			} else {
				return c
			}
			return a + c + d
		},
		func() int {
			if (p && off) || !(on || q) {
				return d
			}
			return a
		},
		func() int {
			if p || on {
				return b
			}
			return a
		},
		func() int {
			if on && (off || q) && on {
				return b
			}
			for i := a; off && p; i += d {
				return c
			}
			return d + c
		},
	)
}

func Switches(a, b, c, d int, x any) {
	const mode = 2
	Sink = append(Sink,
		func() int {
			switch mode {
			case 1:
				a++
			default:
				b++
			case 3:
				c++
			}
			return d + c + a
		},
		func() int {
			switch mode {
			case 1:
				a++
			case 2:
				b++
				fallthrough
			case 3:
				c++
			}
			return d
		},
		func() int {
			switch {
			case off:
				return d
			case c > 0:
				return b
			case on:
				return a
			}
			return 0
		},
		func() int {
			switch y := x.(type) {
			case int:
				return y + d
			case [len([2]int{a, b})]int:
				return c
			}
			return b + a
		},
	)
}

func Ends(a, b, c, d int) {
	Sink = append(Sink,
		func() int {
			if on {
				panic(b)
			}
			return a
		},
		func() int {
			goto end
			c++
		end:
			{
				return b
			}
			return a
		},
		func() int {
			for {
				break
				d++
			}
			return a
		},
	)
}

func Iterators(a, b, c, d int, seq iter.Seq[int], pairs func(int) iter.Seq2[int, int]) {
	Sink = append(Sink,
		func() int {
			for c, b = range pairs(a) {
				d++
			}
			return 0
		},
		func() int {
		outer:
			for range 2 {
				for range seq {
					switch {
					case a > 0:
						break
						b++
					case a < 0:
						continue
						c++
					}
					for {
						if on {
							continue outer
						}
						d++
					}
				}
			}
			return d + c
		},
	)
}

func Unevaluated[T any](a, b T, c [3]int, d int) {
	Sink = append(Sink, func() int { return int(unsafe.Sizeof(b)) + len(c) + func() int { _ = a; return d }() + c[0] })
}

var _ = Unevaluated[int]

func init() { Unevaluated(1, 2, [3]int{}, 3) }
