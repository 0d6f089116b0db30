package specialize

import (
	"reflect"

	"github.com/grainhpc/grain/internal/run/abi"
	"github.com/grainhpc/grain/internal/run/capture"
)

// readFunc returns a captured func value of type t. One that cannot run is refused only if it is called.
func (e *evaluator) readFunc(at capture.Loc, t *typ) *choice {
	code, object := e.ask(capture.Func, at, 0)
	if code == 0 {
		return e.only(e.none)
	}
	c, err := abi.Describe(e.reader.Slots.Address(object))
	if err != nil {
		return e.intern(static{refusal: err})
	}
	for _, offset := range c.Identity {
		e.ask(capture.Integer, object.Plus(offset), 8)
	}
	typeArgs := e.typeArgsOf(c)
	if c.Func == nil {
		return e.readMethod(c, object, t, e.methodCall(c.Method, typeArgs))
	}
	s := static{fn: e.scope(c.Unit, typeArgs).instance(c.Func)}
	if c.Receiver != nil {
		s.boxType = s.fn.varType(0)
		s.box = e.readSlot(object, c.Receiver, s.boxType)
	}
	for i, slot := range c.Captures {
		t := s.fn.varType(i)
		switch {
		case slot == nil:
			s.captures = append(s.captures, nil)
		case len(typeArgs) == 0 && e.reflected(slot.Type) != t || int(slot.Type.Size()) != t.layout().size:
			return e.intern(static{refusal: Refuse(s.fn.position(s.fn.Pos, nil), "this function literal", abi.UnknownLayout)})
		default:
			s.captures = append(s.captures, e.readSlot(object, slot, t))
		}
	}
	return e.intern(s)
}

// typeArgsOf returns the type arguments of c. Where only the shape of one is known, the machine code is the same
// for every type of that shape, so the shape's underlying type gives the same results.
func (e *evaluator) typeArgsOf(c *abi.Closure) []*typ {
	args := each(c.TypeArgs, e.byName)
	for i, name := range c.TypeArgs {
		if own := i - (len(args) - len(c.Shaped.Types)); name == abi.Unknown && own >= 0 {
			args[i] = e.scope(c.Shaped.Unit, each(c.Shaped.Shapes, e.byName)).typ(c.Shaped.Types[own])
		}
	}
	return args
}

// readMethod returns a method value or a method expression, of type t.
func (e *evaluator) readMethod(c *abi.Closure, object capture.Loc, t *typ, m methodCall) *choice {
	s := static{method: m}
	switch {
	case c.Receiver == nil:
		s.boxType = t.fields()[0].typ
		return e.intern(s)
	case c.Receiver.Type.Kind() == reflect.Interface:
		dynamic := e.readInterface(object.Plus(c.Receiver.Offset), false).options[0]
		if s.box, s.boxType = dynamic.box, dynamic.boxType; dynamic == e.none {
			return e.only(e.none)
		}
		return e.intern(s)
	case c.ReceiverName != "":
		s.boxType = e.byName(c.ReceiverName)
	default:
		s.boxType = e.reflected(c.Receiver.Type)
	}
	s.box = e.readSlot(object, c.Receiver, s.boxType)
	return e.intern(s)
}

// readSlot returns a pointer to a variable of type t that a closure object holds.
func (e *evaluator) readSlot(object capture.Loc, slot *abi.Slot, t *typ) hostPointer {
	at := object.Plus(slot.Offset)
	if !slot.Indirect {
		return hostPointer{at, t}
	}
	_, at = e.ask(capture.Pointer, at, 0)
	return e.variable(at, t)
}
