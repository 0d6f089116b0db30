package joins

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/grainhpc/grain/internal/compile/kir"
)

// An element holds a constant for each scalar of an element of acc.
type element []*kir.Value

const (
	trials = 96
	// stateCount is the number of values that the elements of acc start from.
	stateCount = 24
	// testSteps bounds the statements run for one update, and so keeps its test near the time of a C compilation.
	testSteps = 1 << 18
)

// A law tests updates against the reducer's join.
//
// It must not refuse a right one. So it draws no conclusion from a trial that ends in NaN or does not end, nor from
// values for which the join itself breaks a reducer's laws: those are not values that the program has.
type law struct {
	*flow
	constants *kir.Builder
	steps     int // left in this test

	opaque   bool // the join reads a captured table, for which no sample can stand
	captures bool // the join reads captured numbers
	partial  bool // the join divides or tests for equality, and so may not be meant for negative numbers or its identity
}

func newLaw(r *Reduction, f *flow) *law {
	l := &law{flow: f, constants: kir.NewBuilder()}
	r.Join.Values(func(v *kir.Value) {
		l.opaque = l.opaque || v.Op == kir.Param && v.Type == kir.Ptr
		l.captures = l.captures || v.Op == kir.Param
		l.partial = l.partial || v.Op == kir.Rem || v.Op == kir.Mod || v.Op == kir.Eq
	})
	return l
}

func (l *law) isScalar() bool { return len(l.Identity) == 1 }

// test returns the misuse that some samples show in an update, or nil. It also reports whether any of them got to write acc.
func (l *law) test(update []*kir.Value, limits map[*kir.Value]int64) (m *Misuse, wrote bool) {
	if l.opaque {
		return nil, false
	}
	l.steps = testSteps
	t := trial{law: l, limits: limits, update: update, thresholds: thresholds(update)}
	states := t.states()
	start := func(k int64) element { return states[t.hash(uint64(k))%stateCount] }
	for t.seed = 0; t.seed < trials && l.steps > 0 && m == nil; t.seed++ {
		if got, alone := t.run(update, start, false), t.run(update, t.empty, false); !got.void && alone.finished() {
			m, wrote = t.compare(got, alone), wrote || len(alone.written) > 0
		}
	}
	return m, wrote
}

// compare judges a run of the update by one on an acc that held the identity, which then holds the contributions.
func (t *trial) compare(got, alone *run) *Misuse {
	touched := maps.Clone(alone.acc)
	maps.Copy(touched, got.acc)
	elements := slices.Sorted(maps.Keys(touched))
	m := t.mismatch(got, alone, elements)
	if m != nil && slices.ContainsFunc(elements, func(k int64) bool { return !t.lawful(got.start(k), alone.element(k)) }) {
		return nil
	}
	return m
}

func (t *trial) mismatch(got, alone *run, elements []int64) *Misuse {
	if got.failure != nil {
		return &Misuse{got.failure.Site, "a panic or an index that depends on ReduceArray's acc", onlyJoin}
	}
	for _, k := range elements {
		before, contribution, after := got.start(k), alone.element(k), got.element(k)
		if want := t.join(before, contribution); want != nil && differ(after, want, got.magnitude) && !t.tied(before, contribution, after, want) {
			return &Misuse{
				blame(got, alone, k), "a write to ReduceArray's acc that is not its reducer's join of that element and a value",
				"join as the reducer does, such as by acc[k] += x for Sum or acc[k] = max(acc[k], x) for Max, with an x that does not depend on acc",
			}
		}
	}
	if !t.isScalar() {
		return nil
	}

	// Threads may share an array of numbers, and then each write is a join by itself.
	shared := t.run(t.update, got.start, true)
	for _, k := range elements {
		if shared.finished() && differ(got.element(k), shared.element(k), got.magnitude) {
			return &Misuse{
				blame(got, shared, k), "a write to ReduceArray's acc of a value that was read from it before an earlier write",
				"read the element again for each write, as acc[k] += x does, or write it once",
			}
		}
	}
	return nil
}

// blame returns the place of the last write to element k in either of two runs, or else of any write.
func blame(a, b *run, k int64) *kir.Site {
	return cmp.Or(a.written[k], b.written[k], a.lastWrite, b.lastWrite, new(kir.Site))
}

func (t *trial) empty(int64) element { return t.identity() }

func (l *law) identity() element {
	e := make(element, len(l.Identity))
	for i, x := range l.Identity {
		e[i] = l.constants.Const(x.Type, x.Int())
	}
	return e
}

// join returns the reducer's join of a and b. It is nil if either is, or if the join fails or gives NaN.
func (t *trial) join(a, b element) element {
	if a == nil || b == nil {
		return nil
	}
	r := t.newRun(func(k int64) element { return [2]element{a, b}[k&1] })
	r.inJoin = true
	if r.block(t.Join.Stmts); !r.finished() || slices.ContainsFunc(r.element(0), isNaN) {
		return nil
	}
	return r.element(0)
}

// lawful reports whether the join is a reducer's for these values.
func (t *trial) lawful(a, b element) bool {
	e, ab := t.identity(), t.join(a, b)
	return agree(t.join(e, a), a) && agree(t.join(a, e), a) && agree(t.join(e, b), b) &&
		agree(ab, t.join(b, a)) && agree(t.join(ab, b), t.join(a, t.join(b, b)))
}

// tied reports whether the structs a and b have a number in common, and got differs from want only by which of them it took
// fields from. The winner among equal keys may follow the order of the points, which is left open. So MaxLoc accepts
// a body that compares only the values.
func (t *trial) tied(a, b, got, want element) (tied bool) {
	for i, e := range t.identity() {
		if got[i] != a[i] && got[i] != b[i] && differ(got[i:i+1], want[i:i+1], 0) {
			return false
		}
		tied = tied || a[i] == b[i] && a[i] != e && e.Type != kir.Bool
	}
	return tied && !t.isScalar()
}

func agree(a, b element) bool { return a != nil && b != nil && !differ(a, b, 0) }

// differ reports whether a and b differ by more than the rounding of sums of the given magnitude. NaN differs from nothing.
func differ(a, b element, magnitude float64) bool {
	for i, x := range a {
		if !x.Type.IsFloat() {
			if x != b[i] {
				return true
			}
			continue
		}
		tolerance := 1e-9
		if x.Type == kir.F32 {
			tolerance = 1e-4
		}
		if math.Abs(x.Float()-b[i].Float()) > tolerance*max(magnitude, math.Abs(x.Float()), math.Abs(b[i].Float()), 1) {
			return true
		}
	}
	return false
}

func isNaN(x *kir.Value) bool { return x.Type.IsFloat() && math.IsNaN(x.Float()) }
