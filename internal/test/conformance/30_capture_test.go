package conformance

import (
	"cmp"
	"math"
	"testing"

	"github.com/grainhpc/grain"
	"github.com/grainhpc/grain/internal/test/conformance/sample"
)

// Each scenario here makes its closure once, and changes what it captures between launches.

const points = 37

func scenario(t *testing.T, f func(x *trial)) {
	each(t, func(t *testing.T, s *grain.Space) { both(t, s, f) })
}

func TestCapturedScalars(t *testing.T) {
	type scalars struct {
		Flag, FixedFlag bool
		I8, FixedI8     int8
		U16             uint16
		I               int
		F32, FixedF32   float32
		F64             float64
		C               complex128
		Letter          byte
	}
	scenario(t, func(x *trial) {
		// Go captures the first three by value and the others, which change, by reference.
		fixedFlag, fixedI8, fixedF32 := x != nil, int8(x.launches-3), float32(x.launches)+0.1
		var (
			flag bool
			i8   int8
			u16  uint16
			n    int
			f32  float32
			f64  float64
			c    complex128
			name string
		)
		out := view(x, "out", make([]scalars, points))
		body := func(i int) {
			out.Set(i, scalars{flag, fixedFlag, i8 >> 1, fixedI8, u16, n + i, f32, fixedF32, 1 / f64, c, name[i%len(name)]})
		}
		for k, v := range []int{0, 1, -1, 8, 1 << 31, math.MinInt, 1} {
			flag, i8, u16, n, name = !flag, int8(v), uint16(v), v, parity(k)
			f32, f64, c = float32(v), specials[k%len(specials)], complex(float64(v), float64(k))
			x.For(points, body)
		}
	})
}

// A device may start the first kernel long after the variable has changed.
func TestCapturesAreReadAtLaunch(t *testing.T) {
	each(t, func(t *testing.T, s *grain.Space) {
		var table [600]int
		out, k, host := zeros[int](t, s, "out", 100), 0, []int{0}
		body := func(i int) { out.Set(k, k+table[k+i]+host[i]) }
		for k = range 100 {
			table[k], host[0] = 100*k, 10_000*k
			must(t, grain.For(s, grain.Range(0, 1), body))
			table[k], host[0] = -1, -1
		}
		equal(t, download(t, out), tabulate(100, func(k int) int { return 10_101 * k }), "out")
	})
}

func TestCapturedAggregates(t *testing.T) {
	type settings struct {
		Small   padded
		Weights [40]float64
		Unused  map[string]int
		Grid    [3][5]int16
	}
	scenario(t, func(x *trial) {
		small, at128, at136 := newPadded(9), [16]int{3: 5, 15: 7}, [17]int{3: 6, 16: 8}
		var (
			large settings
			table [10_000]int32 // more than a GPU takes as arguments
		)
		large.Unused = map[string]int{}
		out, copies := view(x, "out", make([]float64, points)), view(x, "copies", make([]padded, points))
		body := func(i int) {
			own := large.Grid
			own[i%3][i%5]++
			sum := int(own[i%3][i/2%5]) + at128[i%16] + at136[i%17] + int(table[hash(i)%10_000]) + int(small.norm())
			out.Set(i, float64(sum)+large.Weights[i])
			copies.Set(i, choose(i%2 == 0, small, large.Small))
		}
		for k := range 3 {
			large.Small, large.Grid[k][k+1] = newPadded(k), 50
			copy(large.Weights[:], converted[float64](noise(40, 100+k)))
			copy(table[:], converted[int32](noise(len(table), 1000+k)))
			x.For(points, body)
		}
	})
}

type solver struct {
	x, y    grain.View1[float64]
	options *options
	log     chan string
}

type options struct {
	step    float64
	weights []float64
	next    *options
}

func (s *solver) advance(i int) {
	*s.y.Ptr(i) += s.options.step*s.x.At(i) + s.options.weights[i%len(s.options.weights)]
	if s.options.next != nil {
		*s.y.Ptr(i) -= s.options.next.step
	}
}

func TestFieldsThroughPointers(t *testing.T) {
	scenario(t, func(x *trial) {
		s := &solver{
			view(x, "a", converted[float64](noise(points, 50))), view(x, "b", make([]float64, points)),
			&options{step: 2, weights: []float64{1, 2, 3}}, make(chan string),
		}
		for _, body := range []func(int){func(i int) { s.advance(i) }, s.advance} {
			s.options.next = nil
			x.For(points, body)
			s.x, s.y, s.options.step = s.y, s.x, 0.5
			x.For(points, body)
			s.options = &options{step: -4, weights: []float64{7}, next: s.options}
			x.For(points, body)
			s.options.next = s.options
			x.For(points, body)
		}
	})
}

var (
	globalScale  int
	globalPoint  = &point{1, 2}
	globalFunc   func(int) int
	globalOutput grain.View1[int]
)

func usesGlobals(i int) {
	globalOutput.Set(i, globalFunc(i)*globalScale+int(globalPoint.Y)+sample.Amplify(i)+sample.Weights[i%3]*sample.Gain)
}

func TestPackageLevelVariables(t *testing.T) {
	alone(t, func(t *testing.T, s *grain.Space) {
		both(t, s, func(x *trial) {
			globalOutput = view(x, "out", make([]int, points))
			for k := range 4 {
				globalScale, globalPoint.Y, globalFunc = k+1, int32(-k), choose(k < 2, double, Step)
				sample.Gain, sample.Weights[1] = 10*k, k
				sample.SetOffset(1000 * k)
				x.For(points, usesGlobals)
			}
		})
	})
}

// One launch site gets func values of every kind, among them pairs that differ only in their types or their captures.
func TestCapturedFuncValues(t *testing.T) {
	type source struct{ compare func(a, b int) int }
	scenario(t, func(x *trial) {
		out, table, offset := view(x, "out", make([]int, points)), view(x, "table", noise(points, 99)), 5
		var through applier = scaler{6}
		var f func(int) int
		body := func(i int) {
			if f != nil {
				out.Set(i, f(i))
			}
		}
		for _, f = range []func(int) int{
			nil, func(i int) int { return i + offset }, double, Step, sample.Step, scaler{3}.apply, scaler{4}.apply, through.apply,
			table.At, adder(7), adder(-7), wrapped[int8], wrapped[uint8], scaledBy[int8](50), scaledBy[float32](50),
			sample.Compose(double, adder(1)), sample.Compose(adder(1), double), double,
		} {
			offset++
			x.For(points, body)
		}
		for _, c := range []source{{cmp.Compare[int]}, {func(a, b int) int { return cmp.Compare(b, a) }}} {
			x.For(points, func(i int) { out.Set(i, c.compare(i, table.At(i))) })
		}
		roots := view(x, "roots", make([]float64, points))
		for _, g := range []func(float64) float64{math.Sqrt, math.Floor} {
			x.For(points, func(i int) { roots.Set(i, g(float64(i)/4)) })
		}
	})
}

func wrapped[T integer](i int) int { return int(T(i * 9)) }

func scaledBy[T integer | float](k T) func(int) int {
	return func(i int) int { return int(k * T(i)) }
}

func TestCapturedSlicesOfFuncs(t *testing.T) {
	scenario(t, func(x *trial) {
		out, stages, choices := view(x, "out", make([]int, points)), []func(int) int{double, adder(3)}, [2]func(int) int{Step, double}
		body := func(i int) {
			v := choices[i%2](i)
			for _, stage := range stages {
				v = stage(v)
			}
			out.Set(i, stages[i%len(stages)](v))
		}
		x.For(points, body)
		stages[1] = adder(4)
		x.For(points, body)
		stages, choices[0] = append(stages, scaler{-3}.apply), adder(9)
		x.For(points, body)
	})
}

type lookupTable struct{ values grain.View1[int] }

func (l *lookupTable) apply(i int) int { return l.values.At(i) }

func TestCapturedInterfaces(t *testing.T) {
	scenario(t, func(x *trial) {
		out := view(x, "out", make([]int, points))
		var a applier
		var extra any
		body := func(i int) {
			v, _ := extra.(int)
			if a != nil {
				v += a.apply(i)
			}
			out.Set(i, v)
		}
		for _, a = range []applier{nil, scaler{2}, scaler{3}, celsius(4), triple{1, 2, 3}, unary(Step), &lookupTable{view(x, "table", noise(points, 9))}} {
			extra = choose[any](a == nil, "none", 1000+x.launches)
			x.For(points, body)
		}
		mixed := []applier{scaler{5}, celsius(-1), scaler{7}}
		x.For(points, func(i int) { out.Set(i, mixed[i%3].apply(i)) })
	})
}

func TestCapturedSlices(t *testing.T) {
	scenario(t, func(x *trial) {
		var in []int16
		var out []float32
		body := func(i int) {
			out[i] += float32(len(in) + 100*cap(in))
			if in != nil {
				out[i] += float32(in[:cap(in)][i%cap(in)])
			}
		}
		source, target := slice(x, "source", converted[int16](noise(points, 99))), slice(x, "target", make([]float32, 3*points))
		for k, part := range [][]int16{source, nil, source[3:5], source[1:1:9]} {
			in, out = part, target[7*k:][:points]
			source[4]++
			x.For(points, body)
		}

		structs, rows := slice(x, "structs", tabulate(points, newPadded)), slice(x, "rows", make([]int, 4*points))
		x.For(points, func(i int) {
			structs[i].move(3)
			structs[i].Bytes[i%3] = 0
			row := rows[4*i : 4*i+4]
			row[0], row[3] = i, int(structs[i].X)
			copy(row[1:], row[:i%3])
		})
	})
}

// Slices of one array must still share it on a device, where they are copied.
func TestOverlappingSlices(t *testing.T) {
	scenario(t, func(x *trial) {
		all := slice(x, "all", noise(3*points, 99))
		var a, b []int
		var shift int
		body := func(i int) {
			a[i+shift] += 5
			b[i] *= 2
			a[i+shift] += b[i]
		}
		for _, c := range [][3]int{{0, 2 * points, 0}, {0, 0, 0}, {0, 10, 10}, {5, 5 + points, 0}} {
			a, b, shift = all[c[0]:c[0]+points+c[2]], all[c[1]:c[1]+points], c[2]
			x.For(points, body)
		}

		pairs := slice(x, "pairs", make([][2]int, points))
		inner := pairs[4][:]
		x.For(1, func(int) {
			inner[1] = 8
			pairs[5][0] = pairs[4][1] + 1
		})
	})
}

func TestSlicesOfSlices(t *testing.T) {
	type species struct {
		mass  float64
		speed []float64
	}
	scenario(t, func(x *trial) {
		backing := slice(x, "backing", converted[float64](noise(5*points, 99)))
		rows := tabulate(points, func(i int) []float64 { return backing[5*i:][:i%5] })
		rows[3], rows[7] = nil, slice(x, "separate", []float64{1, 2, 3})
		kinds := []species{{2, slice(x, "light", make([]float64, points))}, {8, slice(x, "heavy", make([]float64, points))}}
		body := func(i int) {
			for j, v := range rows[i] {
				rows[i][j] = v + float64(j)
				kinds[i%2].speed[i] += v / kinds[i%2].mass
			}
		}
		x.For(points, body)
		rows[0], rows[9], kinds[1].mass = rows[9], rows[0], 4
		x.For(points, body)
	})
}

func TestCollectionsOfViews(t *testing.T) {
	scenario(t, func(x *trial) {
		a, b, c := view(x, "a", noise(points, 9)), view(x, "b", noise(points+5, 99)), view(x, "c", noise(2*points, 999)).Step(0, 2)
		out := view(x, "out", make([]int, points))
		array, list := [3]grain.View1[int]{a, b, c}, []grain.View1[int]{b, a}
		body := func(i int) {
			sum := 0
			for _, v := range list {
				sum = 3*sum + v.At(i) + v.Len()
			}
			*array[i%3].Ptr(i) += sum
			out.Set(i, list[i%len(list)].At(i))
		}
		x.For(points, body)
		list, array[0] = append(list, c, a), c
		x.For(points, body)

		x.For(points, func(i int) {
			from, to := a, c
			for range i % 4 {
				to.Set(i, 2*from.At(i)+to.Len())
				from, to = to, from
			}
			out.Set(i, from.At(i))
		})
	})
}

// Code compiled for separate, contiguous views must not be reused for views that overlap or have gaps.
func TestOneSiteManyViews(t *testing.T) {
	scenario(t, func(x *trial) {
		p, q := view(x, "p", noise(4*points, 99)), view(x, "q", noise(4*points, 77))
		var a, b grain.View1[int]
		var shift int
		body := func(i int) {
			before := b.At(i)
			*a.Ptr(i + shift) += 5
			b.Set(i, 2*b.At(i)+before)
			*a.Ptr(i + shift) -= 1
		}
		for _, c := range []struct {
			a, b  grain.View1[int]
			shift int
		}{
			{p, q, 0}, {p, p, 0}, {p, p.Slice(0, 9, 99), 9}, {p.Slice(0, 0, points), p.Slice(0, points, 2*points), 0},
			{p.Step(0, 2), q, 0}, {p.Step(0, 3), q, 1}, {p, q.Step(0, 4), 0},
			{p.Step(0, 2), p.Slice(0, 1, 99).Step(0, 2), 0}, {p.Step(0, 2), p.Step(0, 2), 0}, {q, p, 2},
		} {
			a, b, shift = c.a, c.b, c.shift
			x.For(points, body)
		}
	})
}

func TestZeroViews(t *testing.T) {
	scenario(t, func(x *trial) {
		out := view(x, "out", make([]int, points))
		var optional grain.View1[int]
		var never grain.View3[float32]
		body := func(i int) {
			var local grain.View1[int]
			if i%2 == 0 {
				local = optional
			}
			out.Set(i, -1-never.Len())
			if i < local.Len() {
				out.Set(i, local.At(i))
			}
		}
		x.For(points, body)
		optional = view(x, "optional", noise(20, 99))
		x.For(points, body)
	})
}
