package joins

import (
	"maps"
	"math"
	"slices"

	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/kernel/machine"
)

// A trial gives a sample to everything that an update does not compute itself.
// Samples depend only on the seed and on the code, so a body gets the same verdict in every run.
type trial struct {
	*law
	update     []*kir.Value
	limits     map[*kir.Value]int64
	thresholds []*kir.Value
	seed       uint64
}

// thresholds returns the constants that an update compares something with.
func thresholds(update []*kir.Value) (list []*kir.Value) {
	(&kir.Block{Stmts: update}).Values(func(v *kir.Value) {
		if v.Op != kir.Eq && v.Op != kir.Lt && v.Op != kir.Le && v.Op != kir.Min && v.Op != kir.Max {
			return
		}
		for _, a := range v.Args {
			if a.Op == kir.Const && !slices.Contains(list, a) {
				list = append(list, a)
			}
		}
	})
	return list
}

func (t *trial) hash(key uint64) uint64 { return machine.Mix(machine.Mix(t.seed, 1), key) }

// input returns the sample for a key. Samples are small, so that loops are short and indices often meet.
func (t *trial) input(typ kir.Type, key uint64) *kir.Value {
	if typ == kir.Ptr {
		return t.constants.Const(typ, int64(t.hash(key)>>40<<32))
	}
	x := t.number(typ, t.hash(key), [...]uint64{3, 8, 40}[t.seed%3])
	if t.partial && typ != kir.Bool && slices.Contains(t.identity(), x) {
		return t.convert(typ, 41)
	}
	return x
}

// number turns a hash into a threshold, a neighbor of one, or a number whose size is below bound.
func (t *trial) number(typ kir.Type, hash, bound uint64) *kir.Value {
	b, signed := t.constants, t.isScalar() && !t.partial
	choice, hash := hash&0xff, hash>>8
	if typ == kir.Bool {
		return b.Bool(choice&1 != 0)
	}
	if n := uint64(len(t.thresholds)); n > 0 && choice&3 == 0 {
		if near := t.thresholds[hash%n]; near.Type == typ {
			x := b.Op(kir.Add, b.Const(typ, near.Int()), t.convert(typ, float64(choice>>2%3)-1))
			if signed || b.Op(kir.Le, b.Const(typ, 0), x).IsConst(1) {
				return x
			}
		}
	}
	x := float64(hash % min(bound, 1<<(typ.Bits()-1)))
	if typ.IsFloat() && t.seed&4 != 0 {
		x += 0.25
	}
	if signed && t.seed&8 != 0 && choice&16 != 0 {
		x = -x
	}
	return t.convert(typ, x)
}

func (t *trial) convert(typ kir.Type, x float64) *kir.Value {
	if typ.IsFloat() {
		return t.constants.Float(typ, x)
	}
	return t.constants.Const(typ, int64(math.Trunc(x)))
}

// states returns values for the elements of acc to start from.
//
// The fields of a struct may have to fit each other, as the first and second greatest do. So they are joined from the
// update's own contributions, and only those that this never changes are made up.
func (t *trial) states() []element {
	states := make([]element, stateCount)
	for i := range states {
		states[i] = t.identity()
	}
	if !t.isScalar() {
		t.accumulate(states)
	}
	var unchanged []int
	for field, e := range t.identity() {
		if !slices.ContainsFunc(states, func(s element) bool { return s[field] != e }) {
			unchanged = append(unchanged, field)
		}
	}
	for i, state := range states {
		t.seed = uint64(trials + i)
		bound := [...]uint64{4, 50, 1 << 10, 1 << 20, 1 << 40}[i%5]
		if !t.isScalar() {
			bound = min(bound, 1<<10)
		}
		state = slices.Clone(state)
		for _, field := range unchanged {
			state[field] = t.number(state[field].Type, t.hash(uint64(field)), bound)
		}
		states[i] = state
	}
	return states
}

// accumulate fills states with joins of the update's contributions: some of a few, and some of very many.
func (t *trial) accumulate(states []element) {
	total, filled := t.identity(), 0
	for i := range states {
		if t.steps < testSteps/2 {
			states[i] = states[i%filled] // a large struct leaves time for the trials
			continue
		}
		t.seed = uint64(trials + i)
		if r := t.run(t.update, t.empty, false); r.finished() {
			for _, k := range slices.Sorted(maps.Keys(r.acc)) {
				if joined := t.join(total, r.acc[k]); joined != nil {
					total = joined
				}
			}
		}
		states[i], filled = total, i+1
		if i%8 == 7 {
			for range i / 2 {
				if doubled := t.join(states[i], states[i]); doubled != nil {
					states[i] = doubled
				}
			}
			total = t.identity()
		}
	}
}
