package specialize

import (
	"github.com/grainhpc/grain/internal/compile/joins"
	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/target"
)

func init() {
	define(machinePkg, map[string]intrinsic{"OneCopy": oneCopy, "RequireJoins": requireJoins})
}

// An accumulator is the acc of a ReduceArray, in a call of machine.Accumulators, machine.OneCopy or machine.RequireJoins.
type accumulator struct {
	base *kir.Value

	// Only machine.Accumulators has these.
	element, held *typ
	identity      value
	join          *choice

	examined bool // the code is for package joins
}

// with calls argument i with acc, whose elements a stands for.
func (a *accumulator) with(e *evaluator, c operands, i int, acc slice) {
	defer func(outer *accumulator) { e.acc = outer }(e.acc)
	e.acc, acc.data = a, a.base
	c.call(i, acc.value())
}

func accumulators(e *evaluator, c operands) value {
	acc := e.slice(c.args[0], c.typ(0))
	a := &accumulator{base: e.Op(kir.Opaque, e.address(acc.data)), element: c.typ(1), held: c.fn.args[1], identity: c.args[1], join: c.choice(2)}
	a.with(e, c, 3, acc)
	return nil
}

func oneCopy(e *evaluator, c operands) value {
	acc := e.slice(c.args[0], c.typ(0))
	a := &accumulator{base: e.Op(kir.Opaque, e.address(acc.data))}
	a.with(e, c, 1, acc)
	return nil
}

// requireJoins evaluates the body and the join for one fixed target, so that every space gives the same verdict, and then
// forgets their code.
func requireJoins(e *evaluator, c operands) value {
	options, spare, needs, prints := e.Options, e.spare, e.needs, e.prints
	defer func() { e.Options, e.spare, e.needs, e.prints = options, spare, needs, prints }()
	e.Options, e.spare = Options{Target: target.Target{Grouping: target.Workers, WarpSize: 1}}, map[int][]*kir.Value{}

	t := c.typ(0).layout()
	a := &accumulator{base: e.Op(kir.Opaque, e.New(kir.Phi, kir.Ptr)), examined: true}
	code := func(i int, length *kir.Value) *kir.Block {
		defer e.rewind(e.mark())
		e.epoch++
		return e.Nest(func() { e.untilFailure(func() { a.with(e, c, i, slice{nil, length, length}) }) })
	}
	r := joins.Reduction{Acc: a.base, Size: t.size, Join: code(1, e.Int(2)), Body: code(2, e.New(kir.Phi, kir.I64))}
	var flatten func(v value, t *typ, at int)
	flatten = func(v value, t *typ, at int) {
		if !t.isComposite() {
			r.Offsets, r.Identity = append(r.Offsets, at), append(r.Identity, e.scalar(e.constant(v, t), t))
			return
		}
		for i := range t.parts() {
			part, offset := t.part(i)
			flatten(e.part(v, t, i), part, at+offset)
		}
	}
	flatten(c.args[0], t, 0)
	if m := joins.Check(&r); m != nil {
		panic(abandon{Refuse(m.At.Frame, m.What, m.Advice)})
	}
	return nil
}

// isExamined reports whether a, which may be nil, is that of machine.RequireJoins.
func (a *accumulator) isExamined() bool { return a != nil && a.examined }

// holds reports whether p points into a, which may be nil.
func (a *accumulator) holds(p *kir.Value) bool {
	if a == nil {
		return false
	}
	p = p.Base()
	return p == a.base || p.Op == kir.Select && (a.holds(p.Args[1]) || a.holds(p.Args[2]))
}

// intercepts reports whether the t at p is a scalar of a, which may be nil, that is not loaded as others are.
func (a *accumulator) intercepts(p *kir.Value, t *typ) bool {
	return a.holds(p) && !a.examined && !t.isComposite()
}

func (a *accumulator) load(e *evaluator, p *kir.Value, t *typ) value {
	if a.join != nil {
		return a.identity
	}
	x := e.loadScalar(p, t.scalar())
	if e.warp != nil { // the lanes must agree, since a branch on x may hold a store, at which they meet
		return e.shuffleScalar(e.warp.members, x, e.warp.first)
	}
	return x
}

func (a *accumulator) store(e *evaluator, p *kir.Value, t *typ, v value) {
	if a.join == nil {
		e.storeScalar(p, e.scalar(v, t))
		return
	}
	e.acc = nil
	defer func() { e.acc = a }()
	e.callValue(a.join, []value{a.index(e, p), e.Convert(a.held.scalar(), e.scalar(v, t))}, nil)
}

// index returns the number of the element at p.
func (a *accumulator) index(e *evaluator, p *kir.Value) *kir.Value {
	switch size := a.element.layout().size; {
	case p.Op == kir.Select:
		return e.Op(kir.Select, p.Args[0], a.index(e, p.Args[1]), a.index(e, p.Args[2]))
	case p.Op != kir.Offset:
		return e.Int(0)
	case p.Bytes() == size:
		return e.Op(kir.Add, a.index(e, p.Args[0]), p.Args[1])
	default:
		bytes := e.Op(kir.Mul, p.Args[1], e.Int(p.Bytes()))
		return e.Op(kir.Add, a.index(e, p.Args[0]), e.Op(kir.Div, bytes, e.Int(size)))
	}
}

// keptIn is told of each pointer that is put where its base can no longer be seen.
func (a *accumulator) keptIn(e *evaluator, p *kir.Value) {
	if a.holds(p) {
		e.refuse(joins.ChosenPointer, joins.ChosenPointerAdvice)
	}
}
