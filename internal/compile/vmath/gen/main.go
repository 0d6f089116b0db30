// Gen writes the polynomials and the table of package vmath.
package main

import (
	"bytes"
	"fmt"
	"go/format"
	"log"
	"math"
	"math/big"
	"os"

	p "github.com/grainhpc/grain/internal/compile/vmath/precise"
)

// A function is what a polynomial stands for. Beside its value, it gives the error of the final result,
// relative to that result, for each unit of error in the polynomial.
type function func(z p.Number) (value p.Number, weight float64)

// A fit is a polynomial on [lo, hi], whose coefficients are floats of so many bits.
type fit struct {
	bits   int
	lo, hi float64
	degree int
}

var one = p.Of(1)

// beyondFirst is (f(x) - x) / x³ in z = x², for an odd function that starts as x does.
func beyondFirst(f func(p.Number) p.Number) function {
	return func(z p.Number) (p.Number, float64) {
		x := p.Sqrt(z)
		return p.Div(p.Sub(f(x), x), p.Mul(x, z)), p.Float(z)
	}
}

// beyondLinear is (f(z) - z) / z², for a function that starts as z does.
func beyondLinear(f func(p.Number) p.Number) function {
	return func(z p.Number) (p.Number, float64) {
		y, square := f(z), p.Mul(z, z)
		return p.Div(p.Sub(y, z), square), math.Abs(p.Float(p.Div(square, y)))
	}
}

func sin(x p.Number) p.Number {
	sin, _ := p.Sincos(x)
	return sin
}

// twiceAtanh returns 2 atanh x.
func twiceAtanh(x p.Number) p.Number { return p.Log(p.Div(p.Add(one, x), p.Sub(one, x))) }

// The name of a polynomial in float32 gets an f.
var polynomials = []struct {
	name, formula string
	fits          []fit
	f             function
}{
	{"sinPoly", "(sin x - x) / x³, for z = x²", []fit{{64, 0, 0.617, 6}}, beyondFirst(sin)},
	{"sinDeficitPoly", "(x - sin x) / x³, for z = x²", []fit{{32, 0, 0.63, 2}}, func(z p.Number) (p.Number, float64) {
		value, weight := beyondFirst(sin)(z)
		return p.Neg(value), weight
	}},
	{"cosPoly", "(cos x - 1 + x²/2) / x⁴, for z = x²", []fit{{64, 0, 0.617, 5}, {32, 0, 0.63, 2}}, func(z p.Number) (p.Number, float64) {
		_, cos := p.Sincos(p.Sqrt(z))
		return p.Div(p.Add(p.Sub(cos, one), p.Scale(z, -1)), p.Mul(z, z)), p.Float(p.Div(p.Mul(z, z), cos))
	}},
	{"atanPoly", "(atan x - x) / x³, for z = x²", []fit{{64, 0, 0.25, 12}, {32, 0, 1, 8}}, beyondFirst(p.Atan)},
	{"asinPoly", "(asin x - x) / x³, for z = x²", []fit{{32, 0, 0.25, 4}}, beyondFirst(func(x p.Number) p.Number {
		return p.Atan(p.Div(x, p.Sqrt(p.Sub(one, p.Mul(x, x)))))
	})},
	{"expPoly", "(exp z - 1 - z) / z²", []fit{{32, -0.347, 0.347, 4}}, beyondLinear(p.Expm1)},
	{"sinhPoly", "(sinh x - x) / x³, for z = x²", []fit{{32, 0, 2.25, 3}}, beyondFirst(func(x p.Number) p.Number {
		return p.Scale(p.Sub(p.Expm1(x), p.Expm1(p.Neg(x))), -1)
	})},
	{"tanhPoly", "(tanh x - x) / x³, for z = x²", []fit{{64, 0, 0.49, 11}, {32, 0, 0.49, 4}}, beyondFirst(func(x p.Number) p.Number {
		e := p.Expm1(p.Scale(x, 1))
		return p.Div(e, p.Add(e, p.Of(2)))
	})},
	{"logPoly", "(ln(1+z) - z) / z²", []fit{{32, -0.293, 0.4143, 8}}, beyondLinear(func(z p.Number) p.Number { return p.Log(p.Add(one, z)) })},
	{"atanhPoly", "2 (atanh x - x - x³/3) / x⁵, for z = x²", []fit{{64, 0, 0.0295, 6}}, func(z p.Number) (p.Number, float64) {
		x := p.Sqrt(z)
		return p.Div(p.Sub(p.Div(twiceAtanh(x), x), p.Add(p.Of(2), p.Div(z, p.Of(1.5)))), p.Mul(z, z)), p.Float(p.Mul(z, z)) / 2
	}},
	{"halfAtanhPoly", "(2 atanh(x/2) - x) / x³ - float32(1/12), for z = x²", []fit{{32, 0, 0.118, 3}}, func(z p.Number) (p.Number, float64) {
		value, weight := beyondFirst(func(x p.Number) p.Number { return twiceAtanh(p.Scale(x, -1)) })(z)
		return p.Sub(value, p.Of(float64(float32(1.0/12)))), weight
	}},
	{"erfPoly", "erf(x)/x - 1, for z = x²", []fit{{64, 0, 1, 12}, {32, 0, 1, 6}}, func(z p.Number) (p.Number, float64) {
		x := p.Sqrt(z)
		return p.Sub(p.Div(p.Erf(x), x), one), 1
	}},
	{"logErfcPoly", "ln erfc(1+z)", []fit{{64, 0, 5, 17}, {32, 0, 3, 6}}, func(z p.Number) (p.Number, float64) {
		erfc := p.Erfc(p.Add(one, z))
		return p.Log(erfc), max(p.Float(erfc), 1e-15)
	}},
	{"scaledErfcPoly", "(1+2x) exp(x²) erfc(x) - 1, for z = x/(x+4) - 1/2", []fit{{64, -0.39, 0.375, 20}, {32, -0.39, 0.22, 9}}, func(z p.Number) (p.Number, float64) {
		x := p.Div(p.Add(p.Scale(z, 2), p.Of(2)), p.Sub(p.Of(0.5), z))
		return p.Sub(p.Mul(p.Mul(p.Add(one, p.Scale(x, 1)), p.Exp(p.Mul(x, x))), p.Erfc(x)), one), 1
	}},
}

// solve returns the coefficients, and the largest error that they leave at the nodes. It fits by least squares on
// Chebyshev's nodes, which is nearly minimax. Each coefficient is rounded before the higher ones are fitted again.
func (f fit) solve(of function) (c []float64, worst float64) {
	n := f.degree + 1
	var rows [][]p.Number // at each node, the weighted powers and then what is left of the weighted value
	for k := range 8 * n {
		_, cos := p.Sincos(p.Mul(p.Pi(), p.Of((float64(k)+0.5)/float64(8*n))))
		z := p.Add(p.Of(f.lo), p.Mul(p.Of(f.hi-f.lo), p.Scale(p.Add(one, cos), -1)))
		value, weight := of(z)
		row := []p.Number{p.Of(weight)}
		for range f.degree {
			row = append(row, p.Mul(row[len(row)-1], z))
		}
		rows = append(rows, append(row, p.Mul(value, p.Of(weight))))
	}
	for range n {
		next := p.Float(firstUnknown(rows))
		if f.bits == 32 {
			next = float64(float32(next))
		}
		for k, row := range rows {
			last := len(row) - 1
			row[last], rows[k] = p.Sub(row[last], p.Mul(row[0], p.Of(next))), row[1:]
		}
		c = append(c, next)
	}
	for _, row := range rows {
		worst = max(worst, math.Abs(p.Float(row[0])))
	}
	return c, worst
}

// firstUnknown eliminates all the other unknowns from the normal equations of rows.
func firstUnknown(rows [][]p.Number) p.Number {
	n := len(rows[0]) - 1
	a := make([][]p.Number, n)
	for i := range a {
		for j := range n + 1 {
			sum := p.Of(0)
			for _, row := range rows {
				sum = p.Add(sum, p.Mul(row[i], row[j]))
			}
			a[i] = append(a[i], sum)
		}
	}
	for k := n - 1; k > 0; k-- {
		for i := range k {
			factor := p.Div(a[i][k], a[k][k])
			for j := range a[i] {
				a[i][j] = p.Sub(a[i][j], p.Mul(factor, a[k][j]))
			}
		}
	}
	return p.Div(a[0][n], a[0][0])
}

// write prints Horner's rule. Past the first term of a long one, the even and the odd terms are separate chains, which halves the latency.
func (f fit) write(b *bytes.Buffer, name, formula string, of function) {
	const longest = 4 // degree of a single chain
	c, worst := f.solve(of)
	step := func(x, by string, c float64) string { return fmt.Sprintf("%s*%s %+x", x, by, c) }
	joined := "(even*z + odd)"
	if f.bits == 32 {
		step = func(x, by string, c float64) string { return fmt.Sprintf("fma(%s, %s, %x)", x, by, c) }
		name, joined = name+"f", "fma(even, z, odd)"
	}
	fmt.Fprintf(b, "\n// %s is %s, on [%v, %v].\n// The fit leaves a relative error of %.0e in the result.\n", name, formula, f.lo, f.hi, worst)
	fmt.Fprintf(b, "func %s(z float%d) float%[2]d {\n", name, f.bits)
	chains, by := []string{"even", "odd"}, "square"
	if f.degree <= longest {
		chains, by, joined = []string{"sum"}, "z", "sum"
	} else {
		b.WriteString("square := z*z\n")
	}
	for i := f.degree; i > 0; i-- {
		if chain := chains[i%len(chains)]; i > f.degree-len(chains) {
			fmt.Fprintf(b, "%s := float%d(%x)\n", chain, f.bits, c[i])
		} else {
			fmt.Fprintf(b, "%s = %s\n", chain, step(chain, by, c[i]))
		}
	}
	fmt.Fprintf(b, "return %s\n}\n", step(joined, "z", c[0]))
}

func main() {
	b := bytes.NewBufferString("// Code generated by go generate; DO NOT EDIT.\n\npackage vmath\n")
	for _, poly := range polynomials {
		for _, f := range poly.fits {
			f.write(b, poly.name, poly.formula, poly.f)
		}
	}
	const words = 20
	b.WriteString("\n// twoOverPi returns the bits of 2/π, after one word of zeros. It has room to be read from any of its first 32 words.\n")
	b.WriteString("func twoOverPi() [35]uint64 {\nreturn [35]uint64{")
	all, _ := p.Scale(p.Div(p.Of(2), p.Pi()), 64*(words-1)).Int(nil)
	for i := range words {
		if i%4 == 0 {
			b.WriteByte('\n')
		}
		word := new(big.Int).Rsh(all, uint(64*(words-1-i)))
		fmt.Fprintf(b, "%#016x, ", word.And(word, new(big.Int).SetUint64(math.MaxUint64)))
	}
	b.WriteString("\n}\n}\n")
	source, err := format.Source(b.Bytes())
	if err == nil {
		err = os.WriteFile("zcoefficients.go", source, 0o666)
	}
	if err != nil {
		log.Fatal(err)
	}
}
