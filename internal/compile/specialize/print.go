package specialize

import (
	"fmt"
	"math"

	"github.com/grainhpc/grain/internal/compile/kir"
	"github.com/grainhpc/grain/internal/compile/target"
	"github.com/grainhpc/grain/internal/ir"
	"github.com/grainhpc/grain/internal/run/capture"
)

// A call of print or println adds words to the launch's log: its number, and then the bits of its operands.
// Text stays on the host, so it needs no quoting, and every space formats as Go does.
const (
	LogWords      = 1 << 20 // a call that would start past them is left out
	MaxPrintWords = 256     // of one call
)

// A Print is a call of print or println.
type Print struct {
	line     bool
	operands []printed
}

type printed struct {
	typ     kir.Type // of each word
	complex bool
	sources map[uint64]Source // by selector, if it is a string
}

func (e *evaluator) print(n *ir.Node, args []value) {
	call, words := Print{line: n.Name == "println"}, []*kir.Value{e.Int(len(e.prints))}
	for i, v := range args {
		var x printed
		switch t := e.typeOf(n.Args[i]); {
		case t.kind == ir.String:
			s := e.str(v)
			x.sources, words = map[uint64]Source{}, append(words, s.source.selector, e.offset(s), s.len)
			for _, source := range e.cases(s.source) {
				x.sources[uint64(source.id)] = source.source()
			}
		case t.kind == ir.Complex64 || t.kind == ir.Complex128:
			x.complex = true
			for part := range 2 {
				words = append(words, e.scalar(e.part(v, t, part), t.partType(part)))
			}
		case t.scalar() == kir.Void || t.scalar() == kir.Ptr:
			e.refuse("a call of "+n.Name+" with an operand that is not a number, bool or string", "print its elements or fields")
		default:
			words = append(words, e.scalar(v, t))
		}
		x.typ = words[len(words)-1].Type
		call.operands = append(call.operands, x)
	}
	if len(words) > MaxPrintWords {
		e.refuse(fmt.Sprintf("a call of %s with %d numbers, past the limit of %d", n.Name, len(words)-1, MaxPrintWords-1), "use several calls")
	}
	e.prints = append(e.prints, call)

	log := e.builtin(kir.Log)
	e.once(log, func() {
		first := e.reserveWords(log, len(words))
		e.branch(e.Op(kir.Lt, first, e.Int(LogWords)), func() {
			for i, x := range words {
				if x.Type.IsFloat() {
					x = e.Bitcast(x.Type.Unsigned(), x)
				}
				e.storeScalar(e.Offset(log, e.Op(kir.Add, first, e.Int(1+i)), 8), e.Convert(kir.U64, x))
			}
		}, func() {})
	})
}

// reserveWords adds n to the count at the start of the log, and returns the old count.
// Without atomics of 64 bits it uses the lower half, which stops growing once the log has overflowed, so that it cannot wrap.
func (e *evaluator) reserveWords(log *kir.Value, n int) *kir.Value {
	if e.Target.Has(target.WideAtomics) {
		return e.atomic(kir.Atomic, kir.I64, kir.UpdateAdd, log, e.Int(n))
	}
	counts := e.Op(kir.Lt, e.atomic(kir.AtomicLoad, kir.U32, kir.Relaxed, log), e.Const(kir.U32, 2*LogWords))
	added := e.Op(kir.Select, counts, e.Const(kir.U32, int64(n)), e.Const(kir.U32, 0))
	return e.Convert(kir.I64, e.atomic(kir.Atomic, kir.U32, kir.UpdateAdd, log, added))
}

// Do prints the operands at the start of words to standard error, and returns how many words they are.
func (p *Print) Do(words []uint64, slots capture.Slots) (n int) {
	for i, x := range p.operands {
		if p.line && i > 0 {
			print(" ")
		}
		switch bits := words[n]; {
		case x.sources != nil:
			print(x.sources[bits].In(slots)[words[n+1]:][:words[n+2]])
			n += 2
		case x.complex && x.typ == kir.F32:
			print(complex(math.Float32frombits(uint32(bits)), math.Float32frombits(uint32(words[n+1]))))
		case x.complex:
			print(complex(math.Float64frombits(bits), math.Float64frombits(words[n+1])))
		case x.typ == kir.F32:
			print(math.Float32frombits(uint32(bits)))
		case x.typ == kir.F64:
			print(math.Float64frombits(bits))
		case x.typ == kir.Bool:
			print(bits != 0)
		case x.typ.IsSigned():
			print(x.typ.Wrap(int64(bits)))
		default:
			print(bits)
		}
		if n++; x.complex {
			n++
		}
	}
	if p.line {
		println()
	}
	return n
}
